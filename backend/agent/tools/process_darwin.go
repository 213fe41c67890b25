package tools

import "golang.org/x/sys/unix"

// processParents maps each process to its parent.
func processParents() map[int]int {
	parents := map[int]int{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, the process group is still killed
	for i := range processes {
		if pid := int(processes[i].Proc.P_pid); pid > 0 { // to Getsid and Kill, zero means the caller
			parents[pid] = int(processes[i].Eproc.Ppid)
		}
	}
	return parents
}

// processEnvironment holds the variables that a process started with, after its arguments.
func processEnvironment(pid int) []byte {
	variables, _ := unix.SysctlRaw("kern.procargs2", pid) // empty for another user's
	return variables
}

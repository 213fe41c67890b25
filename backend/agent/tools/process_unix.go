//go:build linux || darwin

package tools

import (
	"bytes"
	"crypto/rand"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// startTree starts a program in a session of its own, which also keeps it
// from prompting on the user's terminal.
func startTree(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() { killSession(cmd.Process.Pid) }, nil
}

// killSession ends a session's processes. Its process group is not enough:
// timeout and many test runners start groups of their own.
func killSession(leader int) {
	killTrees(func(pid int) bool {
		session, _ := unix.Getsid(pid)
		return session == leader
	})
	_ = unix.Kill(-leader, unix.SIGKILL)
}

// markDaemons adds a variable to a command's environment by which kill knows a
// process that has left both the command's session and its parent. Adopting
// orphans instead would take in those of every other child of this program.
func markDaemons(env []string) (marked []string, kill func()) {
	mark, older := "PATCHBAY_COMMAND_"+rand.Text()+"=1", processParents()
	return append(env, mark), func() {
		killTrees(func(pid int) bool {
			_, isOlder := older[pid]
			return !isOlder && bytes.Contains(processEnvironment(pid), []byte(mark))
		})
	}
}

// killTrees ends the chosen processes and their descendants. Each is stopped
// when found, so that none forks or is orphaned meanwhile.
func killTrees(chosen func(pid int) bool) {
	tree := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for pid, parent := range processParents() {
			if !tree[pid] && (tree[parent] || chosen(pid)) {
				tree[pid], grew = true, true
				_ = unix.Kill(pid, unix.SIGSTOP) // fails only if it has just ended
			}
		}
	}
	for pid := range tree {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}

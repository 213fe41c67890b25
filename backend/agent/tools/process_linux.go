package tools

import (
	"bytes"
	"os"
	"strconv"
)

// processParents maps each process to its parent.
func processParents() map[int]int {
	parents := map[int]int{}
	entries, _ := os.ReadDir("/proc") // without it, the process group is still killed
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // empty if it has just ended
		// The state and the parent follow the name, which may hold any character.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parents[pid], _ = strconv.Atoi(string(fields[1]))
		}
	}
	return parents
}

// processEnvironment holds the variables that a process started with.
func processEnvironment(pid int) []byte {
	variables, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // empty for another user's
	return variables
}

package main

import (
	"os"
	"runtime/debug"
)

// The heap may grow by a quarter between collections, since a large one is
// mostly request bodies, which cost the collector almost nothing. The ballast
// is never touched, so it takes no memory: its quarter keeps a small heap from
// being collected every few requests.
const (
	growthPercent = 25
	ballastBytes  = 32 << 20
)

var ballast []byte

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(growthPercent)
		ballast = make([]byte, ballastBytes)
	}
}

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// By then the decoders are compiled and the databases open, which leaves megabytes of garbage.
	startUpTime = time.Second
	// A large heap is mostly request bodies, which cost the collector almost
	// nothing, so it may grow by only 40% between collections. A small one
	// may grow by more, or it would be collected every few requests.
	leastPercent = 40
	mostPercent  = 300
	leastGrowth  = 10 << 20
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(leastPercent)
	time.AfterFunc(startUpTime, func() {
		runtime.GC() // pools are emptied by the second collection
		debug.FreeOSMemory()
		paceCollector()
	})
}

// paceCollector sets the heap's allowance, now and after every collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*leastGrowth/max(live[0].Value.Uint64(), 1), leastPercent), mostPercent)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

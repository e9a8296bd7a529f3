package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// settledGrowth is the percentage by which the heap may grow between collections, after the first.
var settledGrowth atomic.Int32

// tuneCollector puts off the first garbage collection until the heap holds 12 MB, three times Go's
// own mark. Starting allocates nearly that much, and collecting on the way would take a quarter of
// a short run's time to save a twentieth of its memory.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	settledGrowth.Store(int32(debug.SetGCPercent(300)))
	runtime.AddCleanup(new(*byte), func(struct{}) { debug.SetGCPercent(int(settledGrowth.Load())) }, struct{}{})
}

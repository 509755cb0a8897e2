package main

import (
	"os"
	"runtime/debug"
)

// limitMemory lets the heap grow by a fifth between collections instead of
// doubling, since the names of a checkpoint's tensors stay in it. A fixed limit
// would have the collector run without a pause once they pass it. It returns the
// function that ends this.
func limitMemory() func() {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	previous := debug.SetGCPercent(20)
	return func() { debug.SetGCPercent(previous) }
}

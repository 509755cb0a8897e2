package main

import "runtime/debug"

// limitMemory makes the collector work harder near 128 MiB, which only the names
// of some hundred thousand tensors reach. It returns the function that ends this.
func limitMemory() func() {
	previous := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(previous, 104<<20))
	return func() { debug.SetMemoryLimit(previous) }
}

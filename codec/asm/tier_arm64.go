//go:build !purego

package asm

// detect asks nothing: Go itself needs NEON on arm64.
func detect() []Tier { return []Tier{Portable, NEON} }

// Fence has nothing to order, because NEON kernels do not stream.
func Fence() {}

// Prefetch does nothing, as NEON kernels do not prefetch.
func Prefetch([]byte) {}

//go:build !purego

package asm

// detect asks nothing: Go itself needs NEON on arm64.
func detect() []Tier { return []Tier{Portable, NEON} }

// fence has nothing to order, because NEON kernels do not stream.
func fence() {}

// prefetch does nothing, as NEON kernels do not prefetch.
func prefetch([]byte) {}

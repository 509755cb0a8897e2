//go:build purego || !amd64

package asm

// Fence has nothing to order, because only x86 kernels stream.
func Fence() {}

// Prefetch does nothing, as only x86 kernels prefetch.
func Prefetch([]byte) {}

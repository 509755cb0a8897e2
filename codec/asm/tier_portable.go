//go:build purego || !(amd64 || arm64)

package asm

func detect() []Tier { return []Tier{Portable} }

// Fence has nothing to order.
func Fence() {}

// Prefetch does nothing.
func Prefetch([]byte) {}

//go:build !purego

package asm

import "golang.org/x/sys/cpu"

// detect finds NEON on every arm64, unless GODEBUG turns it off.
func detect() []Tier {
	if !cpu.ARM64.HasASIMD {
		return []Tier{Portable}
	}
	return []Tier{Portable, NEON}
}

// Fence has nothing to order, because NEON kernels do not stream.
func Fence() {}

// Prefetch does nothing, as NEON kernels do not prefetch.
func Prefetch([]byte) {}

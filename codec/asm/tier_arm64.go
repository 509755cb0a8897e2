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

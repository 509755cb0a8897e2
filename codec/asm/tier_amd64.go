//go:build !purego

package asm

import "github.com/klauspost/cpuid/v2"

func detect() []Tier {
	switch cpu := &cpuid.CPU; {
	case !cpu.Supports(cpuid.AVX2, cpuid.F16C, cpuid.FMA3):
		return []Tier{Portable}
	case !cpu.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.AVX512VBMI):
		return []Tier{Portable, AVX2}
	}
	return []Tier{Portable, AVX2, AVX512}
}

// Fence orders streaming stores before the stores that follow.
func Fence()

// Prefetch asks for the cache lines of b.
//
//go:noescape
func Prefetch(b []byte)

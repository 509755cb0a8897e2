//go:build !purego

package asm

import "golang.org/x/sys/cpu"

// detect asks package cpu, which obeys GODEBUG=cpu.NAME=off and knows that macOS
// before 12.2 corrupts the mask registers of AVX-512. It turns off only the
// feature that is named, so every one that a tier builds on is listed.
func detect() []Tier {
	switch x := &cpu.X86; {
	case !x.HasAVX || !x.HasAVX2 || !x.HasF16C || !x.HasFMA:
		return []Tier{Portable}
	case !x.HasAVX512 || !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasAVX512VBMI:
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

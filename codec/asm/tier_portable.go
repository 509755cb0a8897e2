//go:build purego || !(amd64 || arm64)

package asm

var (
	assembly     [kernelCount][tierCount]form
	maskedAVX512 [kernelCount]form
)

func detect() []Tier { return []Tier{Portable} }

func fence() {}

func prefetch([]byte) {}

//go:build purego || !(amd64 || arm64)

package asm

var assembly [kernelCount][tierCount]form

func detect() []Tier { return []Tier{Portable} }

func fence() {}

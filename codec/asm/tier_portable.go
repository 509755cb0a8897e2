//go:build purego || !(amd64 || arm64)

package asm

func detect() []Tier { return []Tier{Portable} }

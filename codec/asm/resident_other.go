//go:build !linux

package asm

func isResident(*byte) bool { return true }

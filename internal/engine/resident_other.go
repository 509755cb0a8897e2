//go:build !linux

package engine

func isResident(*byte) bool { return true }

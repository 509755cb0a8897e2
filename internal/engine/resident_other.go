//go:build !linux

package engine

func isResident(*byte) bool { return true }

// Populate does something only on Linux.
func Populate([]byte) {}

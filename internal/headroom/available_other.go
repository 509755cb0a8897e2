//go:build !unix

package headroom

// available has no way to ask on this system.
func available(int) bool { return true }

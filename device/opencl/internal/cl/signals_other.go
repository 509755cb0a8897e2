//go:build !((linux || darwin) && !android && !ios && (amd64 || arm64))

package cl

// KeepSignals runs call. Only on Unix can a driver replace Go's signal handlers.
func KeepSignals(call func()) { call() }

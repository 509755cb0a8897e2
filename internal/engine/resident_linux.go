package engine

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// isResident reports whether the page of b is in memory, or if that is unknown.
// It reads b and counts page faults. The system call that tells directly,
// mincore, kills a service that systemd limits to @system-service.
func isResident(b *byte) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &before) // a failure leaves both counts zero
	load(b)
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &after)
	return after.Minflt+after.Majflt == before.Minflt+before.Majflt
}

// load is a read that the compiler cannot drop.
//
//go:norace
//go:noinline
func load(b *byte) byte { return *b }

package engine

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/bufcast/bufcast/internal/kernel"
)

// isResident reports whether the page of b is in memory, or if that is unknown.
// It reads b and counts page faults. The system call that tells directly,
// mincore, kills a service that systemd limits to @system-service.
func isResident(b *byte) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &before) // a failure leaves both counts zero
	Touch(b)
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &after)
	return after.Minflt+after.Majflt == before.Minflt+before.Majflt
}

// Populate has the system give b all its pages in one call, which is quicker than
// a fault for each. It changes no byte. Nothing can interrupt it, so b should be a
// few MiB at most.
func Populate(b []byte) {
	start := kernel.AddressOf(b)
	intoPage := start % uintptr(os.Getpagesize())
	// A raw call keeps the goroutine's processor, as a fault does. Giving that up would cost
	// more than is gained. If the call fails, as before Linux 5.14, the pages come by faults.
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, start-intoPage, intoPage+uintptr(len(b)), unix.MADV_POPULATE_WRITE)
}

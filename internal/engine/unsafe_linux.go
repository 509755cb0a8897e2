package engine

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// isResident reports whether the page of b is in memory, or if that is unknown.
func isResident(b *byte) bool {
	state := byte(1)
	page := uintptr(unsafe.Pointer(b)) &^ uintptr(unix.Getpagesize()-1)
	_, _, _ = unix.RawSyscall(unix.SYS_MINCORE, page, 1, uintptr(unsafe.Pointer(&state))) // a failure leaves state
	return state&1 != 0
}

package device

import "golang.org/x/sys/unix"

// A kernel without transparent huge pages refuses, and b works as well as ever.
func adviseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }

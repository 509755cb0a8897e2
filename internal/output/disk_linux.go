package output

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func isFull(err error) bool {
	return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) || errors.Is(err, unix.EFBIG)
}

// checkWritable reports only the answers that are sure to stop a write.
func checkWritable(path string) error {
	if err := unix.Access(path, unix.W_OK); errors.Is(err, unix.EACCES) || errors.Is(err, unix.EROFS) {
		return err
	}
	return nil
}

func isMountPoint(path string) bool {
	var stat unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, path, 0, 0, &stat) == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}

func renameNoReplace(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

// reserve ignores file systems that cannot allocate ahead.
func reserve(file *os.File, size int64) error {
	if err := control(file, func(fd int) error { return unix.Fallocate(fd, 0, 0, size) }); isFull(err) {
		return err
	}
	return nil
}

// startWriteback lets the disk work while we do, which leaves little for the
// final sync. That sync reports any failure.
func startWriteback(file *os.File, offset, size int64) {
	_ = control(file, func(fd int) error { return unix.SyncFileRange(fd, offset, size, unix.SYNC_FILE_RANGE_WRITE) })
}

// control keeps the descriptor open during the call.
func control(file *os.File, call func(fd int) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	if closed := raw.Control(func(fd uintptr) { err = call(int(fd)) }); closed != nil {
		return closed
	}
	return err
}

//go:build !linux

package output

import (
	"errors"
	"os"
	"syscall"
)

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) }

func checkWritable(string) error { return nil }

func isMountPoint(string) bool { return false }

func renameNoReplace(_, _ string) error { return errors.ErrUnsupported }

func reserve(file *os.File, size int64) error { return file.Truncate(size) }

func startWriteback(*os.File, int64, int64) {}

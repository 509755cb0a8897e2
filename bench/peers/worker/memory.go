package worker

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/bufcast/bufcast/bench"
)

// Memory is a destination and a source that workers map too, so that everyone
// is timed on the same pages. They are the halves of one file.
type Memory struct {
	*bench.Arena
	file  *os.File
	pages []byte
}

// NewMemory returns touched buffers of size bytes each, a multiple of the page size.
func NewMemory(size int) (*Memory, error) {
	descriptor, err := unix.MemfdCreate("buffers", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), "buffers")
	if err := file.Truncate(2 * int64(size)); err != nil {
		return nil, err
	}
	return mapMemory(file)
}

func mapMemory(file *os.File) (*Memory, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	b, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_POPULATE)
	if err != nil {
		return nil, err
	}
	return &Memory{bench.ArenaOver(b[:len(b)/2], b[len(b)/2:]), file, b}, nil
}

// Close gives the buffers back.
func (m *Memory) Close() error { return errors.Join(unix.Munmap(m.pages), m.file.Close()) }

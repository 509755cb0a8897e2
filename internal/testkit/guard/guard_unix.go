//go:build unix

package guard

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func allocate(tb testing.TB, size int) []byte {
	page := unix.Getpagesize()
	size = (max(size, 1) + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, unix.Munmap(all)) })
	inside := all[page : page+size : page+size]
	require.NoError(tb, unix.Mprotect(inside, unix.PROT_READ|unix.PROT_WRITE))
	return inside
}

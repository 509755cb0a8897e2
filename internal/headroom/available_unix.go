//go:build unix

package headroom

import "golang.org/x/sys/unix"

// available maps the memory and gives it back. No page is touched.
func available(size int) bool {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		_ = unix.Munmap(memory)
	}
	return err == nil
}

//go:build !linux

package input

import "io/fs"

// inodeChanged has only the size and the time of writing to go by on this system.
func inodeChanged(_, _ fs.FileInfo) bool { return false }

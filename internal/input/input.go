// Package input finds out whether a file was written to while it was read, which
// would mix two versions of it in one output.
package input

import (
	"errors"
	"io/fs"
	"time"
)

// ErrChanged is the error of a file that was written to while it was read.
var ErrChanged = errors.New("the file changed while it was read: run again once it is complete")

// IsFile reports whether info is of a file with a size, and not of a folder, pipe or
// device. Object storage and OneDrive call their files irregular.
func IsFile(info fs.FileInfo) bool { return info.Mode().Type()&^fs.ModeIrregular == 0 }

// Version identifies what a file holds, without reading it.
type Version struct{ info fs.FileInfo }

// clockTick is the longest step of the clock that stamps files on a local disk.
const clockTick = 16 * time.Millisecond

// VersionOf takes the description of a file that is about to be read. If the file
// was written only just now, it waits for the next tick of the clock, so that
// any further write leaves another time.
func VersionOf(info fs.FileInfo) Version {
	if age := time.Since(info.ModTime()); age >= 0 && age < clockTick {
		time.Sleep(clockTick - age)
	}
	return Version{info}
}

// Check takes a later description of the file, and returns [ErrChanged] if it is
// of another version. A pipe or device has no versions.
func (v Version) Check(now fs.FileInfo) error {
	if IsFile(v.info) && (now.Size() != v.info.Size() || !now.ModTime().Equal(v.info.ModTime()) || inodeChanged(v.info, now)) {
		return ErrChanged
	}
	return nil
}

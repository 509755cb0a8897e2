package output

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// These are variables so that tests can watch the syncs, and can stand in for a
// file system that lacks a call.
var (
	syncToDisk      = (*os.File).Sync
	renameExclusive = renameNoReplace
	hardLink        = os.Link
)

// renameNew renames a file, but fails with fs.ErrExist if the name is taken,
// even by a program that runs at the same moment. It uses the first way that the
// file system has: NFS and most systems but Linux lack the first, and FAT and
// many network disks the second.
func renameNew(from, to string) error {
	if err := renameExclusive(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// NFS can report a failure for a link that it has made.
	if err := hardLink(from, to); err == nil || same(from, to) {
		_ = os.Remove(from)
		return nil
	} else if errors.Is(err, fs.ErrExist) {
		return err
	}
	return renameUnderLock(from, to)
}

// renameUnderLock keeps other runs out with a lock file. To claim the name itself
// with an empty file would be simpler, but a crash would leave that as the output.
func renameUnderLock(from, to string) error {
	lock := lockPath(to)
	file, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("another run is giving a file this name: if that run was killed, remove %s", lock)
	}
	if err != nil {
		return err
	}
	_ = file.Close()
	defer os.Remove(lock)
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

// lockPath ignores case, as the file systems that need a lock mostly do.
func lockPath(path string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(filepath.Base(path))))
	return filepath.Join(filepath.Dir(path), fmt.Sprintf("%slock-%x%s", temporaryPrefix, sum[:6], temporarySuffix))
}

// syncFolder makes the names in a folder last. Windows and some network file
// systems cannot, and the data is safe by then, so a failure is no error.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = syncToDisk(folder)
		_ = folder.Close()
	}
}

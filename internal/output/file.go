package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// writebackBytes is how much Write gathers before it sends data to the disk.
const writebackBytes = 4 << 20

// File is an output file. It takes its name on Commit.
type File struct {
	destination
	file      *os.File
	temporary string  // "" for a device or pipe
	replaced  *access // of the file that it replaces, if there is one
	inFolder  bool    // it lies in a Folder that has no name yet, and that syncs the names
	unsent    int64   // where the bytes start that Write has not sent to the disk
	written   int64
	discard   sync.Once
}

// Create starts the file name. A device or a pipe is written to, not replaced.
// The caller defers Discard and calls Commit on success.
func Create(ctx context.Context, name string, o Options) (*File, error) {
	return createFile(ctx, name, o, o.sourceAccess(".").forConversion())
}

func createFile(ctx context.Context, name string, o Options, wanted access) (*File, error) {
	if info, err := os.Stat(name); err == nil && isStream(name, info) {
		return openStream(ctx, name, info, o)
	}
	d, err := locateFile(name, o)
	if err != nil {
		return nil, err
	}
	return create(d, accessToKeep(d.path), wanted)
}

// Check returns the refusal that Create would give, and writes nothing.
func Check(name string, o Options) error {
	if info, err := os.Stat(name); err == nil && isStream(name, info) {
		return cmp.Or(checkStream(name, info, o), Blame(name, checkWritable(name)))
	}
	d, err := locateFile(name, o)
	if err != nil {
		return err
	}
	return Blame(name, checkWritable(filepath.Dir(d.path)))
}

func locateFile(name string, o Options) (destination, error) {
	if name != "" && os.IsPathSeparator(name[len(name)-1]) {
		return destination{}, fmt.Errorf("%s: names a folder, but the output is one file: add a file name", name)
	}
	d, err := locate(name, o)
	if err != nil {
		return d, err
	}
	return d, d.checkFile()
}

// create opens the temporary file. One that replaces another is closed to all
// but its owner until Commit, so it is never more open than the final one.
func create(d destination, replaced *access, wanted access) (*File, error) {
	if replaced != nil {
		wanted = access{mode: replaced.mode & ownerBits, group: unchanged}
	}
	temporary := d.temporaryPath()
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, wanted.mode)
	if err != nil {
		return nil, Blame(d.name, err)
	}
	f := &File{destination: d, file: file, temporary: temporary, replaced: replaced}
	if wanted.admitsOthers(temporary) {
		// A change of mode would not stop someone who has opened it already.
		f.Discard()
		return create(d, nil, access{mode: wanted.mode & ownerBits, group: unchanged})
	}
	return f, nil
}

func (d destination) checkFile() error {
	info, err := os.Lstat(d.path)
	switch {
	case os.IsNotExist(err):
		return nil
	case err != nil:
		return Blame(d.name, err)
	case info.IsDir():
		return fmt.Errorf("%s: is a folder, but the output is one file: add a file name", d.name)
	case !d.force:
		return d.errExists()
	}
	return nil
}

// IsStream reports whether f is a device or a pipe, which takes only Write.
func (f *File) IsStream() bool { return f.temporary == "" }

// Reserve claims the file's final size, so that a full disk shows at once.
func (f *File) Reserve(size int64) error {
	if f.IsStream() || size == 0 {
		return nil
	}
	return Blame(f.name, reserve(f.file, size))
}

// Write appends p.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.written += int64(n)
	if !f.IsStream() && f.written-f.unsent >= writebackBytes {
		startWriteback(f.file, f.unsent, f.written-f.unsent)
		f.unsent = f.written
	}
	return n, Blame(f.name, err)
}

// WriteAt writes p at offset. It is safe for concurrent use.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	if n >= writebackBytes/16 {
		startWriteback(f.file, offset, int64(n))
	}
	return n, Blame(f.name, err)
}

// Commit syncs the file and gives it its name, unless ctx ends first.
func (f *File) Commit(ctx context.Context) error {
	defer f.Discard()
	if f.IsStream() {
		return Blame(f.name, f.file.Close())
	}
	if f.force {
		// The earlier file may have appeared, or been closed to others, meanwhile.
		f.replaced = cmp.Or(accessToKeep(f.path), f.replaced)
	}
	if f.replaced != nil {
		f.replaced.giveTo(f.file)
	}
	if err := syncToDisk(f.file); err != nil {
		return Blame(f.name, err)
	}
	if err := f.file.Close(); err != nil {
		return Blame(f.name, err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// Another program may have taken the name meanwhile.
	if err := f.checkFile(); err != nil {
		return err
	}
	rename := renameNew
	if f.force {
		rename = os.Rename
	}
	if err := rename(f.temporary, f.path); errors.Is(err, fs.ErrExist) && !f.force {
		return f.errExists()
	} else if err != nil {
		return Blame(f.name, err)
	}
	if !f.inFolder {
		syncFolder(filepath.Dir(f.path))
	}
	return nil
}

// Discard removes what was written. After Commit it does nothing. Another
// goroutine may call it to break off the writing.
func (f *File) Discard() {
	f.discard.Do(func() {
		_ = f.file.Close()
		if !f.IsStream() {
			_ = os.Remove(f.temporary)
		}
	})
}

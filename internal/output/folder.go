package output

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Folder is an output folder. It takes its name on Commit.
type Folder struct {
	destination
	temporary string
	isFolder  map[string]bool // of everything that it will hold
}

// CreateFolder starts the folder name, which will hold the given files, named
// with slashes. It takes the place of an empty folder and, with Force, of one
// that holds nothing but those files. The caller defers Discard and calls
// Commit on success.
func CreateFolder(name string, files []string, o Options) (*Folder, error) {
	f, exists, err := locateFolder(name, files, o)
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(f.temporary, 0o777); err != nil {
		return nil, Blame(name, err)
	}
	if exists && !f.canReplace() {
		f.Discard()
		return nil, f.errFixed()
	}
	return f, nil
}

// CheckFolder returns the refusal that CreateFolder would give, and writes nothing.
func CheckFolder(name string, files []string, o Options) error {
	f, exists, err := locateFolder(name, files, o)
	if err != nil {
		return err
	}
	if err := checkWritable(filepath.Dir(f.path)); err != nil {
		return Blame(name, err)
	}
	if exists && (checkWritable(f.path) != nil || isMountPoint(f.path)) {
		return f.errFixed()
	}
	return nil
}

func locateFolder(name string, files []string, o Options) (f *Folder, exists bool, err error) {
	d, err := locate(name, o)
	if err != nil {
		return nil, false, err
	}
	f = &Folder{d, d.temporaryPath(), map[string]bool{".": true}}
	for _, file := range files {
		f.isFolder[file] = false
		for parent := path.Dir(file); !f.isFolder[parent]; parent = path.Dir(parent) {
			f.isFolder[parent] = true
		}
	}
	if exists, err = f.check(); err == nil && same(f.path, ".") {
		err = f.errFixed()
	}
	return f, exists, err
}

func (f *Folder) errFixed() error {
	return fmt.Errorf("%s: this folder cannot be replaced as a whole: name a new folder inside it", f.name)
}

// canReplace finds out before the work is done that the destination is
// read-only or a mount point, which no rename crosses.
func (f *Folder) canReplace() bool {
	probe := filepath.Join(f.path, filepath.Base(f.temporary))
	return os.Rename(f.temporary, probe) == nil && os.Rename(probe, f.temporary) == nil
}

// check reports whether a folder is in the way, and fails if it must stay.
func (f *Folder) check() (exists bool, err error) {
	info, err := os.Lstat(f.path)
	switch {
	case os.IsNotExist(err):
		return false, nil
	case err != nil:
		return false, Blame(f.name, err)
	case !info.IsDir():
		return false, fmt.Errorf("%s: is not a folder, but the output is one: choose another name", f.name)
	}
	empty := true
	err = fs.WalkDir(os.DirFS(f.path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return Blame(f.name, err)
		}
		if isFolder, ours := f.isFolder[name]; !ours || isFolder != entry.IsDir() {
			return fmt.Errorf("%s: holds %s, which this conversion would not write: move it away or choose another folder", f.name, name)
		}
		empty = name == "."
		return nil
	})
	if err == nil && !empty && !f.force {
		err = f.errExists()
	}
	return true, err
}

// Create starts one of the folder's files.
func (f *Folder) Create(file string) (*File, error) {
	local := filepath.FromSlash(file)
	d := destination{name: filepath.Join(f.name, local), path: filepath.Join(f.temporary, local)}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o777); err != nil {
		return nil, Blame(d.name, err)
	}
	return create(d)
}

// Commit gives the folder its name, unless ctx has ended.
func (f *Folder) Commit(ctx context.Context) error {
	defer f.Discard()
	for name, isFolder := range f.isFolder {
		if isFolder {
			syncFolder(filepath.Join(f.temporary, filepath.FromSlash(name)))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	exists, err := f.check()
	if err != nil {
		return err
	}
	old := f.temporaryPath()
	if exists {
		if err := os.Rename(f.path, old); err != nil {
			return Blame(f.name, err)
		}
	}
	if err := os.Rename(f.temporary, f.path); err != nil {
		if exists && os.Rename(old, f.path) != nil {
			return fmt.Errorf("%w; the earlier folder is now %s", Blame(f.name, err), old)
		}
		return Blame(f.name, err)
	}
	syncFolder(filepath.Dir(f.path))
	if err := os.RemoveAll(old); err != nil {
		return fmt.Errorf("%s is complete, but the folder it replaced is left: %w", f.name, err)
	}
	return nil
}

// Discard removes what was written. After Commit it does nothing.
func (f *Folder) Discard() { _ = os.RemoveAll(f.temporary) }

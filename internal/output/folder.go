package output

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Folder is an output folder. It takes its name on Commit.
type Folder struct {
	destination
	temporary string
	options   Options
	earlier   string          // the folder whose access it keeps, or ""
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
	if err := f.makeFolder("."); err != nil {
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
	f = &Folder{destination: d, temporary: d.temporaryPath(), options: o, isFolder: map[string]bool{".": true}}
	if accessToKeep(d.path) != nil {
		f.earlier = d.path
	}
	for _, file := range files {
		f.isFolder[file] = false
		for parent := path.Dir(file); !f.isFolder[parent]; parent = path.Dir(parent) {
			f.isFolder[parent] = true
		}
	}
	exists, err = f.check()
	if err == nil && same(f.path, ".") {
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
	err := os.Rename(f.temporary, probe)
	if err == nil {
		err = os.Rename(probe, f.temporary)
	}
	return err == nil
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
	// Unlike fs.WalkDir, this takes names that are not UTF-8.
	err = filepath.WalkDir(f.path, func(found string, entry fs.DirEntry, err error) error {
		if os.IsNotExist(err) {
			return nil // another run has just removed the empty folder
		}
		if err != nil {
			return Blame(f.name, err)
		}
		local, err := filepath.Rel(f.path, found)
		if err != nil {
			return Blame(f.name, err)
		}
		name := filepath.ToSlash(local)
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
	d := destination{name: within(f.name, file), path: within(f.temporary, file)}
	if err := f.makeFolder(path.Dir(file)); err != nil {
		return nil, Blame(d.name, err)
	}
	created, err := create(d, accessOf(within(f.earlier, file)), f.options.sourceAccess(file).forCopy())
	if err == nil {
		created.inFolder = true
	}
	return created, err
}

// makeFolder makes one of the folders in the temporary place, with its parents.
func (f *Folder) makeFolder(name string) error {
	temporary := within(f.temporary, name)
	if _, err := os.Lstat(temporary); err == nil {
		return nil
	}
	if name != "." {
		if err := f.makeFolder(path.Dir(name)); err != nil {
			return err
		}
	}
	replaced := accessOf(within(f.earlier, name))
	if replaced == nil {
		return accessOf(within(f.options.Source, name)).makeFolder(temporary)
	}
	if err := os.Mkdir(temporary, ownerBits); err != nil {
		return err
	}
	// Files inherit a folder's group and ACL, so it needs them now. It stays ours until Commit.
	replaced.owner = unchanged
	replaced.giveToFolder(temporary)
	return nil
}

// Commit gives the folder its name, unless ctx has ended.
func (f *Folder) Commit(ctx context.Context) error {
	defer f.Discard()
	// Longer paths come first, so that a folder changes hands after all that lies in it.
	for _, name := range slices.SortedFunc(maps.Keys(f.isFolder), func(a, b string) int {
		return len(within(f.temporary, b)) - len(within(f.temporary, a))
	}) {
		if !f.isFolder[name] {
			continue
		}
		if replaced := accessOf(within(f.earlier, name)); replaced != nil {
			replaced.giveToFolder(within(f.temporary, name))
		}
		syncFolder(within(f.temporary, name))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	exists, err := f.check()
	if err != nil {
		return err
	}
	if !f.force {
		return f.takeFreeName()
	}
	old := f.temporaryPath()
	if exists {
		if err := os.Rename(f.path, old); err != nil {
			return Blame(f.name, err)
		}
	}
	if err := os.Rename(f.temporary, f.path); err != nil {
		if !exists {
			return Blame(f.name, err)
		}
		if restoreErr := os.Rename(old, f.path); restoreErr != nil {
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

// takeFreeName needs no lock: no system removes a folder that holds something,
// or renames onto one. So of several runs, only the first gets the name.
func (f *Folder) takeFreeName() (err error) {
	// Windows cannot remove an empty folder while another run looks into it.
	const attempts, pause = 10, 10 * time.Millisecond
	for range attempts {
		_ = syscall.Rmdir(f.path) // an empty folder in the way
		err = os.Rename(f.temporary, f.path)
		if err == nil {
			syncFolder(filepath.Dir(f.path))
			return nil
		}
		time.Sleep(pause)
		if _, refusal := f.check(); refusal != nil {
			return refusal
		}
	}
	return Blame(f.name, err)
}

// Discard removes what was written. After Commit it does nothing.
func (f *Folder) Discard() { _ = os.RemoveAll(f.temporary) }

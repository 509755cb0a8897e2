package output

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// CreateIn starts one file, named with slashes, right in the output folder,
// which other programs may be filling too. It makes the folders that are
// missing. Options.Source is the folder that the output folder is made from.
func CreateIn(ctx context.Context, folder, file string, o Options) (*File, error) {
	if folder == "" {
		return nil, errNoName
	}
	if err := makeFolderIn(folder, path.Dir(file), o); err != nil {
		return nil, err
	}
	return createFile(ctx, within(folder, file), o, o.sourceAccess(file).forCopy())
}

// makeFolderIn makes the folder name in root, and all above it.
func makeFolderIn(root, name string, o Options) error {
	if name != "." {
		if err := makeFolderIn(root, path.Dir(name), o); err != nil {
			return err
		}
	}
	return makeFolders(within(root, name), accessOf(within(o.Source, name)), o)
}

// makeFolders makes the folder name and its parents, unless they would lie
// inside an input.
func makeFolders(name string, source *access, o Options) error {
	parent, _ := split(name)
	if _, err := os.Stat(name); !os.IsNotExist(err) || parent == name {
		return Blame(name, err)
	}
	if err := makeFolders(parent, nil, o); err != nil {
		return err
	}
	d, err := locate(name, o)
	if err != nil {
		return err
	}
	if err := source.makeFolder(d.path); err != nil && !errors.Is(err, fs.ErrExist) {
		return Blame(name, err)
	}
	syncFolder(filepath.Dir(d.path))
	return nil
}

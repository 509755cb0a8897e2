// Package output writes files and folders that appear whole or not at all.
package output

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bufcast/bufcast/internal/advice"
)

// Options says what an output may replace, and who may read it.
type Options struct {
	// Force allows an existing output to be replaced.
	Force bool
	// Inputs are paths that the output must not be, hold or lie inside.
	Inputs []string
	// Source is the file or folder on disk that the output is made from, if there
	// is one. A new output is closed to those who may not read it. Each file in a
	// new folder takes the mode of the file of the same name in Source.
	Source string
	// MadeFrom, if set, returns the paths of the files that an output file is made from,
	// if those are not just its namesake in Source. It takes the mode of the most private.
	// The file is named within its folder, or "." if it is the whole output.
	MadeFrom func(file string) []string
}

// sourceAccess returns the access of what a file of the output is made from, or nil.
func (o Options) sourceAccess(file string) *access {
	private := accessOf(within(o.Source, file))
	if o.MadeFrom == nil {
		return private
	}
	for _, path := range o.MadeFrom(file) {
		if a := accessOf(path); private == nil || a != nil && a.readers() < private.readers() {
			private = a
		}
	}
	return private
}

// destination is where an output will appear.
type destination struct {
	name  string // as the user gave it
	path  string // absolute, with symbolic links followed
	force bool
}

var errNoName = errors.New("the output has no name")

func locate(name string, o Options) (destination, error) {
	if name == "" {
		return destination{}, errNoName
	}
	path, err := Resolve(name)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Readlink(name); err == nil {
			return destination{}, fmt.Errorf("%s: the link leads nowhere: remove it, or name its target", name)
		}
		path, err = resolveParent(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return destination{}, fmt.Errorf("%s: the folder to put it in does not exist: create it first", name)
	}
	if err != nil {
		return destination{}, Blame(name, err)
	}
	for _, input := range o.Inputs {
		if relation := relate(path, input); relation != "" {
			return destination{}, fmt.Errorf("%s: the output %s the input %s: choose another place", name, relation, input)
		}
	}
	return destination{name, path, o.Force}, nil
}

// Resolve returns the absolute path of name, with all links followed.
func Resolve(name string) (string, error) {
	if runtime.GOOS == "windows" {
		// Only Windows knows where \dir and C:dir start. They are not absolute, and
		// not below the working directory either.
		path, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(path)
	}
	path, err := filepath.EvalSymlinks(name)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	// The working directory may be spelled through a link, which ".." must not undo.
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}

// resolveParent follows the links in all of name but its last element.
func resolveParent(name string) (string, error) {
	parent, base := split(name)
	parent, err := Resolve(parent)
	return filepath.Join(parent, base), err
}

// split returns the folder that holds name, and its last element. Like within,
// and unlike filepath.Dir and Join, it keeps "link/..", which is not ".".
func split(name string) (parent, base string) {
	for len(name) > 1 && os.IsPathSeparator(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	parent, base = filepath.Split(name)
	return cmp.Or(parent, "."), base
}

// within returns the path of name, which has slashes, in folder. No folder gives no path.
func within(folder, name string) string {
	if folder == "" || name == "." {
		return folder
	}
	if runtime.GOOS == "windows" { // which itself takes ".." by its spelling
		return filepath.Join(folder, name)
	}
	if !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(filepath.Separator)
	}
	return folder + filepath.FromSlash(name)
}

// relate says how the output at path overlaps input, or "" if it does not.
func relate(path, input string) string {
	target, err := Resolve(input)
	if err != nil {
		return ""
	}
	link, _ := resolveParent(input)
	switch {
	case same(path, target):
		return "is"
	case inside(target, path), inside(link, path):
		return "holds"
	case inside(path, target):
		return "lies inside"
	}
	return ""
}

// same compares files, not names, to see through hard links and case folding.
func same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func inside(path, folder string) bool {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if same(parent, folder) {
			return true
		}
	}
	return false
}

func (d destination) errExists() error {
	return fmt.Errorf("%s: %w: %w", d.name, fs.ErrExist, advice.Force)
}

// temporaryPath is beside the destination, since a rename cannot cross disks.
func (d destination) temporaryPath() string {
	return filepath.Join(filepath.Dir(d.path), temporaryPrefix+rand.Text()[:12]+temporarySuffix)
}

const temporaryPrefix, temporarySuffix = ".bufcast-", ".partial"

// IsTemporary reports whether base is the name of an unfinished output, which
// only a killed process leaves behind.
func IsTemporary(base string) bool {
	return strings.HasPrefix(base, temporaryPrefix) && strings.HasSuffix(base, temporarySuffix)
}

// Blame returns an error of the file system under the name that the user
// knows, in place of a temporary one. It returns nil for nil.
func Blame(name string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	if isFull(err) {
		return fmt.Errorf("%s: %w: free some space or write to another disk", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Package output writes files and folders that appear whole or not at all.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

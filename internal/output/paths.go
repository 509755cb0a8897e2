package output

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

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

package output

import (
	"bytes"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Linux keeps POSIX access control lists in these extended attributes.
const (
	accessACL  = "system.posix_acl_access"
	defaultACL = "system.posix_acl_default" // what a folder passes on to new entries
)

// acl holds the lists that a file or folder has, by attribute.
type acl map[string][]byte

func readACL(path string) acl {
	lists := acl{}
	for _, name := range []string{accessACL, defaultACL} {
		if size, err := unix.Getxattr(path, name, nil); err == nil && size > 0 {
			// A list that cannot be read stays zeros, which write fails on.
			lists[name] = make([]byte, size)
			_, _ = unix.Getxattr(path, name, lists[name])
		}
	}
	return lists
}

// namesOthers reports whether people have rights that the mode does not show.
func (a acl) namesOthers() bool { return a[accessACL] != nil }

func (a acl) equal(b acl) bool { return bytes.Equal(a[accessACL], b[accessACL]) }

// write also removes the lists that the file has inherited and a lacks.
func (a acl) write(file *os.File) error {
	return control(file, func(fd int) (err error) {
		for _, name := range []string{accessACL, defaultACL} {
			if list := a[name]; list != nil {
				err = errors.Join(err, unix.Fsetxattr(fd, name, list, 0))
			} else if size, absent := unix.Fgetxattr(fd, name, nil); absent == nil && size > 0 {
				err = errors.Join(err, unix.Fremovexattr(fd, name))
			}
		}
		return err
	})
}

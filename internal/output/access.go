package output

import (
	"io/fs"
	"os"
	"path/filepath"
)

// The parts of a mode.
const (
	ownerBits fs.FileMode = 0o700
	groupBits fs.FileMode = 0o070
	otherBits fs.FileMode = 0o007
	groupRead fs.FileMode = 0o040
	otherRead fs.FileMode = 0o004
)

// unchanged stands for no owner or group in particular, as it does in os.Chown.
const unchanged = -1

// access says who may use a file or folder.
type access struct {
	mode         fs.FileMode
	owner, group int
	acl          acl
}

// accessOf returns nil if path is neither a file nor a folder.
func accessOf(path string) *access {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	a := access{mode: info.Mode().Perm(), acl: readACL(path)}
	a.owner, a.group = ownerAndGroup(info)
	if info.IsDir() {
		// The owner must be able to fill the folder, and to remove it after a failure.
		a.mode |= ownerBits | info.Mode()&(fs.ModeSetgid|fs.ModeSticky)
	}
	return &a
}

// accessToKeep is the access of the output that lies at path, or nil. In a
// folder such as /tmp, a stranger's file has no say over ours.
func accessToKeep(path string) *access {
	a, parent := accessOf(path), accessOf(filepath.Dir(path))
	if a != nil && parent != nil && parent.mode&fs.ModeSticky != 0 && a.owner != os.Geteuid() && a.owner != parent.owner {
		return nil
	}
	return a
}

// readers ranks a by who may read: the owner, the group too, or everybody.
func (a *access) readers() int {
	switch {
	case a.mode&groupRead == 0:
		return 0
	case a.mode&otherRead == 0:
		return 1
	}
	return 2
}

// forConversion is the access of a new file that is made from the source a.
func (a *access) forConversion() access { return a.limit(0o666) }

// forCopy is the access of a new file that stands for a in a new folder.
func (a *access) forCopy() access {
	if a == nil {
		return a.forConversion()
	}
	return a.limit(a.mode | 0o600)
}

// limit takes from mode the rights of those who may not read the source a. The
// mode is meant for the call that creates the output, so that the umask applies.
func (a *access) limit(mode fs.FileMode) access {
	switch {
	case a != nil && a.mode&groupRead == 0:
		return access{mode: mode & ownerBits, group: unchanged}
	case a != nil && a.mode&otherRead == 0:
		return access{mode: mode &^ otherBits, group: a.group, acl: a.acl}
	}
	return access{mode: mode, group: unchanged}
}

// admitsOthers reports whether the new entry path gives the rights that were
// meant for a's group to other people. The system chooses an entry's group and
// ACL, so this is known only once it exists.
func (a access) admitsOthers(path string) bool {
	if a.group == unchanged {
		return false
	}
	made := accessOf(path)
	return made == nil || made.group != a.group || a.acl.namesOthers() && !a.acl.equal(made.acl)
}

// makeFolder makes a new folder that stands for the source a.
func (a *access) makeFolder(path string) error {
	wanted := a.limit(0o777)
	if err := os.Mkdir(path, wanted.mode); err != nil {
		return err
	}
	if wanted.admitsOthers(path) {
		_ = os.Chmod(path, ownerBits) // fails only where there are no modes
	}
	return nil
}

// giveTo gives a to a file or folder that only its owner may use so far. What
// the system refuses leaves it more closed than a, never more open, so that is
// no error: FAT has no modes, and only root may give a file away.
func (a access) giveTo(file *os.File) {
	if a.group != unchanged {
		if err := file.Chown(unchanged, a.group); err != nil {
			a = a.withoutGroup()
		}
	}
	if err := a.acl.write(file); err != nil {
		a.mode &^= groupBits | otherBits
	}
	_ = file.Chmod(a.mode)
	_ = file.Chown(a.owner, unchanged)
}

// withoutGroup is for a file whose group is not a's. Its group and all others get
// only the rights that both had.
func (a access) withoutGroup() access {
	both := a.mode & otherBits & (a.mode >> 3)
	if a.acl.namesOthers() {
		both = 0
	}
	a.mode, a.acl = a.mode&^(groupBits|otherBits)|both<<3|both, acl{}
	return a
}

func (a access) giveToFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		a.giveTo(folder)
		_ = folder.Close()
	}
}

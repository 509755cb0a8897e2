package input

import (
	"io/fs"
	"syscall"
)

// inodeChanged sees a write after which the time was set back, as by cp -p or
// rsync. A new link, owner or mode stamps the inode too, and is no write.
func inodeChanged(before, now fs.FileInfo) bool {
	a, isOnDisk := before.Sys().(*syscall.Stat_t)
	b, isStillOnDisk := now.Sys().(*syscall.Stat_t)
	if !isOnDisk || !isStillOnDisk {
		return false
	}
	return a.Ctim != b.Ctim && a.Nlink == b.Nlink && a.Mode == b.Mode && a.Uid == b.Uid && a.Gid == b.Gid
}

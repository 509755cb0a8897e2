//go:build unix

package output

import (
	"io/fs"
	"syscall"
)

func ownerAndGroup(info fs.FileInfo) (owner, group int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

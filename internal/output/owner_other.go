//go:build !unix

package output

import "io/fs"

func ownerAndGroup(fs.FileInfo) (owner, group int) { return unchanged, unchanged }

//go:build !linux

package output

import "os"

// acl is empty here: only the access control lists of Linux are carried over.
type acl struct{}

func readACL(string) acl { return acl{} }

func (acl) namesOthers() bool { return false }

func (acl) equal(acl) bool { return true }

func (acl) write(*os.File) error { return nil }

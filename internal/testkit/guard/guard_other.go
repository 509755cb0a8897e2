//go:build !unix

package guard

import "testing"

func allocate(_ testing.TB, size int) []byte { return make([]byte, size) }

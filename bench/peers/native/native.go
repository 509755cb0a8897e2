// Package native holds the peers that are written in C and C++.
package native

import (
	"fmt"
	"unsafe"

	"github.com/bufcast/bufcast/bench/peers/peer"
)

// All returns every library.
func All() []peer.Library { return []peer.Library{libyuvPeers(), swscale(), xnnpack(), volk()} }

// first returns the start of b, as C wants it.
func first[T any](b []byte) *T { return (*T)(unsafe.Pointer(&b[0])) }

// failure turns a status other than zero into an error.
func failure(status int) error {
	if status != 0 {
		return fmt.Errorf("the call gave status %d", status)
	}
	return nil
}

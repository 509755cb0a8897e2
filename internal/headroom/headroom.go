// Package headroom asks the system for memory before Go does. Go ends the
// process, with a trace, when an allocation fails.
package headroom

import (
	"fmt"
	"math"
)

// slack covers the runtime, which takes address space in arenas of 64 MiB.
const slack = 128 << 20

// smallest is the size below which asking is not worth a system call.
const smallest = 16 << 20

// Check returns an error if the system would refuse size more bytes, as it does
// under ulimit -v or past its memory and swap. A limit that is enforced only as
// pages are touched, such as a cgroup's, cannot be seen.
func Check(size int64) error {
	if size >= smallest && (size > math.MaxInt-slack || !available(int(size)+slack)) {
		return fmt.Errorf("it needs %d MiB more memory, which the system refuses: raise the limit on memory, or convert it in parts", size>>20)
	}
	return nil
}

// Bytes returns size zero bytes, or the error of [Check].
func Bytes(size int) ([]byte, error) {
	if err := Check(int64(size)); err != nil {
		return nil, err
	}
	return make([]byte, size), nil
}

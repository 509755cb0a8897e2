package opencl

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var everything = flag.Bool("everything", false, "test every kernel and element pair, and many pixel pairs; a driver is required")

// open opens the device whose name contains BUFCAST_OPENCL_DEVICE.
func open(tb testing.TB) *Queue {
	tb.Helper()
	all, err := Devices()
	if (errors.Is(err, ErrNoDriver) || err == nil && len(all) == 0) && !*everything {
		tb.Skip("no OpenCL device: ", err)
	}
	require.NoError(tb, err)
	for _, d := range all {
		if strings.Contains(d.Name, os.Getenv("BUFCAST_OPENCL_DEVICE")) {
			q, err := Open(d)
			require.NoError(tb, err)
			tb.Cleanup(func() { assert.NoError(tb, q.Close()) })
			return q
		}
	}
	tb.Fatal("BUFCAST_OPENCL_DEVICE matches none of ", all)
	return nil
}

// sample returns a seeded few of all, because each costs a compilation.
func sample[T any](all []T, few int) []T {
	if *everything {
		return all
	}
	if testing.Short() {
		few = 1
	}
	rand.New(rand.NewPCG(7, 7)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(few, len(all))]
}

func upload(tb testing.TB, q *Queue, data []byte) Buffer {
	tb.Helper()
	b, err := q.Upload(data)
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, b.Close()) })
	return b
}

func download(tb testing.TB, b Buffer) []byte {
	tb.Helper()
	data := make([]byte, b.Size())
	require.NoError(tb, b.CopyTo(data))
	return data
}

// skipInexact skips what the device or the generator refuses by name.
func skipInexact(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, ErrInexact) {
		tb.Skip(err)
	}
	require.NoError(tb, err)
}

package checkpoint_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// faultyFS lets a test change what each read at an offset returns.
type faultyFS struct {
	fs.FS
	readAt func(r io.ReaderAt, p []byte, offset int64) (int, error)
}

type faultyFile struct {
	fs.File
	faultyFS
}

func (f faultyFS) Open(name string) (fs.File, error) {
	file, err := f.FS.Open(name)
	if _, ok := file.(io.ReaderAt); !ok {
		return file, err
	}
	return faultyFile{file, f}, nil
}

func (f faultyFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.readAt(f.File.(io.ReaderAt), p, offset)
}

func TestShortReads(t *testing.T) {
	fsys := faultyFS{sharded().fs(), func(r io.ReaderAt, p []byte, offset int64) (int, error) { return r.ReadAt(p[:min(len(p), 3)], offset) }}
	assert.Equal(t, dequantized(), must(write(t, must(open(t, fsys, ".")), "out", toBF16)))
}

var errInjected = errors.New("injected")

func TestEveryReadMayFail(t *testing.T) {
	for _, fault := range []error{errInjected, io.EOF} {
		for failing := int32(1); ; failing++ {
			var reads atomic.Int32
			fsys := faultyFS{sharded().fs(), func(r io.ReaderAt, p []byte, offset int64) (int, error) {
				if reads.Add(1) == failing {
					return 0, fault
				}
				return r.ReadAt(p, offset)
			}}
			folder := t.TempDir()
			c, err := open(t, fsys, ".")
			if err == nil {
				err = must(c.Plan(filepath.Join(folder, "out"), toBF16)).Write(t.Context())
			}
			if reads.Load() < failing {
				require.NoError(t, err)
				break
			}
			require.ErrorContains(t, err, ".safetensors: ")
			require.Empty(t, must(os.ReadDir(folder)))
		}
	}
}

func TestCancellationAtEveryWrite(t *testing.T) {
	c := must(open(t, sharded().fs(), "."))
	for last := 1; ; last++ {
		ctx, cancel := context.WithCancel(t.Context())
		folder, o, writes := t.TempDir(), toBF16, 0
		o.Progress = func(_, _ int64) {
			if writes++; writes == last {
				cancel()
			}
		}
		err := must(c.Plan(filepath.Join(folder, "out"), o)).Write(ctx)
		cancel()
		if writes < last {
			require.NoError(t, err)
			break
		}
		require.ErrorIs(t, err, context.Canceled)
		require.Empty(t, must(os.ReadDir(folder)))
	}
}

// limitedWriter fails once it is full.
type limitedWriter struct{ room int }

func (w *limitedWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.room)
	if w.room -= n; n < len(p) {
		return n, errInjected
	}
	return n, nil
}

func TestEveryWriteMayFail(t *testing.T) {
	c := must(open(t, files{"in": arrays{"a.weight": twos}.file()}.fs(), "in"))
	for _, out := range []string{"x.safetensors", "x.npz"} {
		plan := must(c.Plan(out, toBlockFP8))
		for room := range int(plan.Size()) {
			require.ErrorIs(t, plan.StreamShard(t.Context(), "in", &limitedWriter{room}), errInjected)
		}
	}
}

package checkpoint_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/testkit/filetime"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func countReads(fsys fs.FS) (fs.FS, *atomic.Int64) {
	var count atomic.Int64
	return faultyFS{fsys, func(r io.ReaderAt, p []byte, offset int64) (int, error) {
		count.Add(int64(len(p)))
		return r.ReadAt(p, offset)
	}}, &count
}

func onDisk(t testing.TB, in files) (folder string) {
	folder = filepath.Join(t.TempDir(), "in")
	require.NoError(t, os.CopyFS(folder, in.fs()))
	for name := range in {
		filetime.Age(t, filepath.Join(folder, name))
	}
	return folder
}

func openOnDisk(t testing.TB, name string) *checkpoint.Checkpoint {
	c := must(checkpoint.Open(t.Context(), name, checkpoint.OpenOptions{}))
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

func TestAChangedInputIsAnError(t *testing.T) {
	in := sharded()
	in["tokenizer.json"] = "{ }"
	for name, content := range in {
		for _, changed := range []string{content[:len(content)-1], content[:len(content)-1] + "\x01"} {
			folder := onDisk(t, in)
			c := openOnDisk(t, folder)
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(changed), 0o600))
			_, err := write(t, c, "out", toBF16)
			assert.ErrorContains(t, err, name+": the file changed")
			_, err = checkpoint.Diff(t.Context(), c, c, device.CPU{})
			assert.ErrorContains(t, err, name+": the file changed")
		}
	}
}

func TestAShardNoticesThatItsScalesChanged(t *testing.T) {
	folder := onDisk(t, sharded())
	plans := []*checkpoint.Plan{
		must(openOnDisk(t, folder).Plan(filepath.Join(t.TempDir(), "out"), toBF16)),
		must(openOnDisk(t, filepath.Join(folder, first)).Plan(filepath.Join(t.TempDir(), "out"), toBF16)),
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, second), []byte(strings.ReplaceAll(sharded()[second], two.data, "abcd")), 0o600))
	for _, plan := range plans {
		assert.ErrorContains(t, plan.WriteShard(t.Context(), first), second+": the file changed")
		assert.ErrorContains(t, plan.StreamShard(t.Context(), first, io.Discard), second+": the file changed")
	}
}

func TestTheWorkingDirectoryMayChange(t *testing.T) {
	t.Chdir(onDisk(t, manyShards(100)))
	c := openOnDisk(t, ".")
	t.Chdir(t.TempDir())
	assert.Len(t, must(checkpoint.Diff(t.Context(), c, c, device.CPU{})), 100)
}

func TestFinishFindsAnotherModelsShard(t *testing.T) {
	const long = 300_000 // elements, of which one differs
	model := func(middle float64) files {
		values := make([]float64, long)
		values[long/3] = middle
		return files{first: arrays{"a": numbers(codec.F32, shape{long}, values...)}.file(), second: arrays{"b": two}.file()}
	}
	out := filepath.Join(t.TempDir(), "out")
	plan := func(in files) *checkpoint.Plan {
		return must(must(open(t, in.fs(), ".")).Plan(out, options{To: codec.BF16, Force: true}))
	}
	ours := plan(model(1))
	require.NoError(t, plan(model(2)).WriteShard(t.Context(), first))
	require.NoError(t, ours.WriteShard(t.Context(), second))
	assert.ErrorContains(t, ours.Finish(t.Context()), "is not the shard "+first)

	require.NoError(t, ours.WriteShard(t.Context(), first))
	require.NoError(t, ours.Finish(t.Context()))
	require.NoError(t, os.WriteFile(filepath.Join(out, "model.safetensors"), nil, 0o600))
	assert.ErrorContains(t, ours.Finish(t.Context()), "model.safetensors: is not part of this plan")
}

func manyShards(count int) files {
	in := files{}
	for i := range count {
		in[fmt.Sprintf("model-%05d-of-%05d.safetensors", i+1, count)] = arrays{fmt.Sprint("layer", i): two}.file()
	}
	return in
}

// scarceFS refuses to have more than so many files open.
type scarceFS struct {
	fs.ReadDirFS
	left *atomic.Int32
}

type scarceFile struct {
	fs.File
	io.ReaderAt
	left *atomic.Int32
}

func (s scarceFS) Open(name string) (fs.File, error) {
	file, err := s.ReadDirFS.Open(name)
	r, ok := file.(io.ReaderAt)
	if !ok {
		return file, err
	}
	if s.left.Add(-1) < 0 {
		return nil, errInjected
	}
	return scarceFile{file, r, s.left}, nil
}

func (f scarceFile) Close() error {
	f.left.Add(1)
	return f.File.Close()
}

func TestShardsOutnumberDescriptors(t *testing.T) {
	const shards, descriptors = 300, 100
	fsys := scarceFS{manyShards(shards).fs(), new(atomic.Int32)}
	fsys.left.Store(descriptors)
	c, err := open(t, fsys, ".")
	require.NoError(t, err)
	assert.Len(t, must(write(t, c, "out", toBF16)), shards)
	require.NoError(t, c.Close())
	assert.EqualValues(t, descriptors, fsys.left.Load())
}

func TestFilesKeepTheirModes(t *testing.T) {
	if runtime.GOOS == "windows" || runtime.GOOS == "js" {
		t.Skip("this system has no such modes")
	}
	folder := onDisk(t, files{"m.safetensors": arrays{"a": two}.file(), "config.json": "{}", "token": "secret", "run.sh": "true"})
	modes := map[string]fs.FileMode{"m.safetensors": 0o600, "config.json": 0o600, "token": 0o600, "run.sh": 0o700}
	for name, mode := range modes {
		require.NoError(t, os.Chmod(filepath.Join(folder, name), mode))
	}
	whole, shared, single := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "out")
	require.NoError(t, must(openOnDisk(t, folder).Plan(whole, toBF16)).Write(t.Context()))
	plan := must(openOnDisk(t, folder).Plan(shared, toBF16))
	require.NoError(t, plan.WriteShard(t.Context(), "m.safetensors"))
	require.NoError(t, plan.Finish(t.Context()))
	for name, mode := range modes {
		assert.Equal(t, mode, must(os.Stat(filepath.Join(whole, name))).Mode(), name)
		assert.Equal(t, mode, must(os.Stat(filepath.Join(shared, name))).Mode(), name)
	}
	require.NoError(t, must(openOnDisk(t, filepath.Join(folder, "m.safetensors")).Plan(single, toBF16)).Write(t.Context()))
	assert.EqualValues(t, 0o600, must(os.Stat(single)).Mode())
}

package checkpoint_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func TestAnotherFileSystemIsReadInLargeBlocks(t *testing.T) {
	const columns, layers = 1 << 10, 12
	rows := int64(4 << 10) // more in all than the blocks that are kept
	if testing.Short() {
		rows /= 8
	}
	in, want := arrays{}, arrays{}
	for i := range layers {
		name, scale := string(rune('a'+i))+".weight", float64(i+1)
		in[name] = array{"F8_E4M3", shape{rows, columns}, strings.Repeat("\x38", int(rows)*columns)}
		in[name+"_scale_inv"] = numbers(codec.F32, shape{rows / 128, columns / 128}, scale)
		want[name] = array{"BF16", in[name].shape, strings.Repeat(numbers(codec.BF16, nil, scale).data, int(rows)*columns)}
	}
	file := in.file()
	var requests, read atomic.Int64
	fsys := faultyFS{files{"in": file}.fs(), func(r io.ReaderAt, p []byte, offset int64) (int, error) {
		requests.Add(1)
		read.Add(int64(len(p)))
		return r.ReadAt(p, offset)
	}}
	var out bytes.Buffer
	require.NoError(t, must(must(open(t, fsys, "in")).Plan("out", toBF16)).StreamShard(t.Context(), "in", &out))
	requireSameBytes(t, want.file(), out.String())
	assert.LessOrEqual(t, requests.Load(), int64(len(file)>>22+4))
	assert.Less(t, read.Load(), int64(len(file)+4<<10))
}

func TestAFolderConvertsWithoutADisk(t *testing.T) {
	in, want, out := sharded(), dequantized(), files{}
	in["tokenizer.json"], want["tokenizer.json"] = "{}", "{}"
	bucket := in.fs()
	for _, object := range bucket {
		object.Mode = fs.ModeIrregular // as the Go CDK has them
	}
	plan := must(must(open(t, bucket, ".")).Plan("", toBF16))
	for _, name := range plan.Shards() {
		var w strings.Builder
		require.NoError(t, plan.StreamShard(t.Context(), name, &w))
		out[name] = w.String()
	}
	for _, name := range plan.OtherFiles() {
		var w strings.Builder
		require.NoError(t, plan.StreamFile(t.Context(), name, &w))
		out[name] = w.String()
		assert.ErrorIs(t, plan.StreamFile(t.Context(), name, &limitedWriter{1}), errInjected)
	}
	assert.Equal(t, want, out)
	assert.ErrorContains(t, plan.StreamFile(t.Context(), "missing", io.Discard), "no other file")
}

func TestErrorsSayWhatToDo(t *testing.T) {
	classes := []error{checkpoint.ErrDamaged, checkpoint.ErrIncomplete, errors.ErrUnsupported}
	assertClass := func(want, err error) {
		t.Helper()
		require.Error(t, err)
		for _, class := range classes {
			assert.Equal(t, errors.Is(want, class), errors.Is(err, class), "%v is %v", err, class)
		}
	}
	shard, archive := sharded()[second], testdata("checkpoints/stored.npz")
	for class, changes := range map[error][]files{
		checkpoint.ErrDamaged: {
			{second: strings.Replace(shard, "[2,32]", "[3,32]", 1)}, {second: shard + "x"}, {second: "<html>not found</html>"},
			{"config.json": "{,}"}, {indexName: "{}"}, {first: shard},
		},
		checkpoint.ErrIncomplete: {
			{second: shard[:len(shard)-1]}, {second: shard[:20]}, {second: ""}, {second: "version https://git-lfs.github.com"},
			{"config.json": ""}, {"config.json": sharded()["config.json"][:50]}, {indexName: sharded()[indexName][:50]},
			{indexName: strings.ReplaceAll(sharded()[indexName], second, "other.safetensors")},
		},
		errors.ErrUnsupported: {
			{second: strings.Replace(shard, "F8_E4M3", "F8_E3M4", 1)}, {"config.json": `{"quantization_config":{"quant_method":"exl3"}}`},
			{"x.safetensors": arrays{"c.trellis": two}.file()},
		},
	} {
		for _, change := range changes {
			in := sharded()
			maps.Copy(in, change)
			_, err := in.convert(t, ".", toBF16)
			assertClass(class, err)
		}
	}
	for content, class := range map[string]error{
		archive[:len(archive)-30]: checkpoint.ErrIncomplete, testdata("checkpoints/fortran.npy")[:200]: checkpoint.ErrIncomplete,
		strings.Replace(archive, "\x00\x16\x00\x17", "\x00\x16\x00\x18", 1): checkpoint.ErrDamaged,
		files{"a.txt": "hi"}.zip(): errors.ErrUnsupported,
	} {
		_, err := files{"in": content}.convert(t, "in", toBF16)
		assertClass(class, err)
	}

	// A read that fails says nothing about the file.
	for _, content := range []string{shard, archive} {
		for failing := int32(1); ; failing++ {
			var reads atomic.Int32
			c, err := open(t, faultyFS{files{"in": content}.fs(), func(r io.ReaderAt, p []byte, offset int64) (int, error) {
				if reads.Add(1) >= failing {
					return 0, errInjected
				}
				return r.ReadAt(p, offset)
			}}, "in")
			if err == nil {
				for w := range c.Weights() {
					if w.Stored().Refusal == "" && err == nil {
						_, err = checkpoint.Load[float32](t.Context(), w)
					}
				}
			}
			if reads.Load() < failing {
				break
			}
			assert.ErrorIs(t, err, errInjected)
			assertClass(errInjected, err)
		}
	}
}

// flakyFS fails one call of Open, Read or ReadAt.
type flakyFS struct {
	files fs.FS
	left  *atomic.Int32
}

type flakyFile struct {
	fs.File
	flakyFS
}

func (f flakyFS) Open(name string) (fs.File, error) {
	if f.left.Add(-1) == 0 {
		return nil, errInjected
	}
	file, err := f.files.Open(name)
	if _, isFile := file.(io.ReaderAt); !isFile {
		return file, err
	}
	return flakyFile{file, f}, nil
}

func (f flakyFile) Read(p []byte) (int, error) {
	if f.left.Add(-1) == 0 {
		return 0, errInjected
	}
	return f.File.Read(p)
}

func (f flakyFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.left.Add(-1) == 0 {
		return 0, errInjected
	}
	return f.File.(io.ReaderAt).ReadAt(p, offset)
}

func TestOpeningTakesNoFailureForAnAnswer(t *testing.T) {
	split, _ := splitModel()
	pickles := must(fs.Glob(os.DirFS("../../testdata"), "pytorch/*legacy*.pt"))
	require.NotEmpty(t, pickles)
	for _, c := range []struct {
		in   files
		name string
	}{{sharded(), "."}, {sharded(), first}, {split, "."}, {files{"net.pt": testdata(pickles[0])}, "."}} {
		for failing := int32(1); ; failing++ {
			fsys := flakyFS{c.in.fs(), new(atomic.Int32)}
			fsys.left.Store(failing)
			_, err := open(t, fsys, c.name)
			if fsys.left.Load() > 0 {
				require.NoError(t, err)
				break
			}
			require.ErrorIs(t, err, errInjected, "%s, call %d", c.name, failing)
			require.NotErrorIs(t, err, errors.ErrUnsupported)
			require.NotErrorIs(t, err, checkpoint.ErrIncomplete)
		}
	}
}

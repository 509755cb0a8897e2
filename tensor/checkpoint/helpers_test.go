package checkpoint_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

type (
	array struct {
		dtype safetensors.DType
		shape tensor.Shape
		data  string
	}
	arrays map[string]array
	// files maps a name with slashes to its content.
	files   map[string]string
	options = checkpoint.Options
	shape   = tensor.Shape
)

var toBF16 = options{To: codec.BF16}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// numbers repeats the values to fill the shape.
func numbers(f codec.Format, s shape, values ...float64) array {
	dtype, _ := safetensors.DTypeOf(f)
	n := int(s.Elements())
	return array{dtype, s, string(must(codec.Append(nil, slices.Repeat(values, n/len(values)+1)[:n], f)))}
}

func octets(data string, s ...int64) array { return array{"U8", s, data} }

func marker(json string) array { return octets(json, int64(len(json))) }

func (a arrays) file() string { return a.fileWith(nil) }

func (a arrays) fileWith(metadata map[string]string) string {
	h := safetensors.Header{Metadata: metadata}
	for name, t := range a {
		h.Tensors = append(h.Tensors, safetensors.Tensor{Name: name, DType: t.dtype, Shape: t.shape})
	}
	file := must(h.Layout())
	for _, t := range h.Tensors {
		file = append(file, a[t.Name].data...)
	}
	return string(file)
}

func parse(file string) arrays {
	parsed := arrays{}
	for _, t := range must(safetensors.ReadHeader(bytes.NewReader([]byte(file)), int64(len(file)))).Tensors {
		parsed[t.Name] = array{t.DType, t.Shape, file[t.Offset:][:t.Size]}
	}
	return parsed
}

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func readFolder(t *testing.T, folder string) files { return readAll(t, os.DirFS(folder)) }

func readAll(t *testing.T, fsys fs.FS) files {
	found := files{}
	require.NoError(t, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[name] = string(must(fs.ReadFile(fsys, name)))
		}
		return err
	}))
	return found
}

func testdata(name string) string { return string(must(os.ReadFile("../../testdata/" + name))) }

func open(t *testing.T, fsys fs.FS, name string, from ...codec.Format) (*checkpoint.Checkpoint, error) {
	return openWith(t, fsys, name, checkpoint.OpenOptions{From: from})
}

func openWith(t *testing.T, fsys fs.FS, name string, o checkpoint.OpenOptions) (*checkpoint.Checkpoint, error) {
	c, err := checkpoint.OpenFS(t.Context(), fsys, name, o)
	if err == nil {
		t.Cleanup(func() { require.NoError(t, c.Close()) })
	}
	return c, err
}

// write converts c to the name out. It checks what holds for every conversion:
// the size and the progress are as planned, a stream gets the same bytes as a
// file, and a failure leaves nothing.
func write(t *testing.T, c *checkpoint.Checkpoint, out string, o options) (files, error) {
	t.Helper()
	folder := t.TempDir()
	var progress, size int64
	o.Progress = func(done, _ int64) { progress = done }
	plan, err := c.Plan(filepath.Join(folder, out), o)
	if err == nil {
		err = plan.Write(t.Context())
	}
	if err != nil {
		require.Empty(t, must(os.ReadDir(folder)))
		return nil, err
	}
	if must(os.Stat(filepath.Join(folder, out))).IsDir() {
		folder, out = filepath.Join(folder, out), plan.Shards()[0]
	}
	written := readFolder(t, folder)
	for _, content := range written {
		size += int64(len(content))
	}
	require.Equal(t, size, plan.Size())
	require.Equal(t, size, progress)
	var stream bytes.Buffer
	require.NoError(t, plan.StreamShard(t.Context(), plan.Shards()[0], &stream))
	require.Equal(t, written[out], stream.String())
	return written, nil
}

// convert takes the name of one of the files, or "." for all. One file comes
// back as "out".
func (f files) convert(t *testing.T, name string, o options) (files, error) {
	t.Helper()
	c, err := open(t, f.fs(), name)
	if err != nil {
		return nil, err
	}
	return write(t, c, "out", o)
}

// convertAs is convert for a file that is declared to hold a scheme.
func (f files) convertAs(t *testing.T, scheme checkpoint.Scheme, name string, o options) (files, error) {
	t.Helper()
	c, err := openWith(t, f.fs(), name, checkpoint.OpenOptions{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	return write(t, c, "out", o)
}

func (a arrays) with(name string, extra array) arrays {
	a = maps.Clone(a)
	a[name] = extra
	return a
}

func (a arrays) convert(t *testing.T, o options) (arrays, error) {
	t.Helper()
	out, err := files{"in": a.file()}.convert(t, "in", o)
	if err != nil {
		return nil, err
	}
	return parse(out["out"]), nil
}

func (f files) zip() string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	if err := errors.Join(w.AddFS(f.fs()), w.Close()); err != nil {
		panic(err)
	}
	return archive.String()
}

func unzip(t *testing.T, archive string) files {
	return readAll(t, must(zip.NewReader(strings.NewReader(archive), int64(len(archive)))))
}

// requireSameBytes does not print what may be megabytes.
func requireSameBytes(t *testing.T, want, got string) {
	t.Helper()
	if want != got {
		t.Fatalf("got %d bytes that are not the %d wanted", len(got), len(want))
	}
}

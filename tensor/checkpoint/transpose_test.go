package checkpoint_test

import (
	"bytes"
	"io"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/npy"
)

type countedFS struct {
	fs.FS
	reads *atomic.Int64
}

type countedFile struct {
	fs.File
	reads *atomic.Int64
}

func (c countedFS) Open(name string) (fs.File, error) {
	file, err := c.FS.Open(name)
	return countedFile{file, c.reads}, err
}

func (c countedFile) ReadAt(p []byte, offset int64) (int, error) {
	c.reads.Add(1)
	return c.File.(io.ReaderAt).ReadAt(p, offset)
}

func TestLongFortranRowsStreamInFewReads(t *testing.T) {
	const columns = 300_000
	header := strings.Replace(string(must(npy.AppendHeader(nil, codec.I64, shape{2, columns}))), "False", "True ", 1)
	const top, bottom = "aaaaaaaa", "bbbbbbbb"
	in := countedFS{files{"x.npy": header + strings.Repeat(top+bottom, columns)}.fs(), new(atomic.Int64)}
	var out bytes.Buffer
	require.NoError(t, must(must(open(t, in, "x.npy")).Plan("out", toBF16)).StreamShard(t.Context(), "x.npy", &out))
	assert.True(t, bytes.HasSuffix(out.Bytes(), []byte(strings.Repeat(top, columns)+strings.Repeat(bottom, columns))))
	assert.Less(t, in.reads.Load(), int64(1000))
}

package npy_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/npy"
)

func Example() {
	file, _ := npy.AppendHeader(nil, codec.F16, tensor.Shape{1, 2})
	file, _ = codec.Append(file, []float32{1.5, -2}, codec.F16)

	h, _ := npy.ReadHeader(bytes.NewReader(file), int64(len(file)))
	fmt.Println(h.Descr, h.Shape, h.Offset)
	// Output: <f2 [1,2] 128
}

func read(version byte, text string, data int) (*npy.Header, error) {
	file := binary.LittleEndian.AppendUint16(append([]byte("\x93NUMPY"), version, 0), uint16(len(text)))
	if version > 1 {
		file = append(file, 0, 0)
	}
	file = append(append(file, text...), make([]byte, data)...)
	return npy.ReadHeader(iotest.OneByteReader(bytes.NewReader(file)), int64(len(file)))
}

func dictionary(descr, shape string) string {
	return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n"
}

func TestReadsHeadersAsWritersSpellThem(t *testing.T) {
	for _, c := range []struct {
		text string
		data int
		want string
	}{
		{dictionary("'<f4'", "(2L,)"), 8, "f32 [2] false"},
		{dictionary("'>c16'", "()"), 16, "c128be [] false"},
		{dictionary("'|b1'", "(0, 3)"), 0, "bool [0,3] false"},
		{dictionary("'<f1'", "(1,)"), 1, "e5m2 [1] false"},
		{dictionary("'|V2'", "(3,)"), 6, "Format(0) [3] false"},
		{`{"shape":(2,3,),"fortran_order":True,u'descr':u"<i8"}   ` + "\n", 48, "i64 [2,3] true"},
	} {
		for version := range byte(3) {
			h, err := read(version+1, c.text, c.data)
			require.NoError(t, err, c.text)
			assert.Equal(t, c.want, fmt.Sprint(h.Format, h.Shape, h.FortranOrder))
		}
	}
}

func TestRefusesByName(t *testing.T) {
	for text, want := range map[string]string{
		dictionary("'|O'", "(1,)"):                    "object",
		dictionary("[('a', '<f4')]", "(1,)"):          "structured",
		dictionary("'<U1'", "(1,)"):                   "string",
		dictionary("'<M8[ns]'", "(1,)"):               "datetime",
		dictionary("'<f16'", "(1,)"):                  "not supported",
		dictionary("'=f4'", "(1,)"):                   "byte order",
		dictionary("'<f4'", "(2,)"):                   "truncated",
		dictionary("'<f2'", "(1,)"):                   "2 trailing bytes:",
		dictionary("'<f4'", "(-1,)"):                  "damaged",
		dictionary("'<f4'", "(9999999999,999999999)"): "limit",
		"{'descr': '<f4', 'shape': (1,)}":             "damaged",
	} {
		_, err := read(1, text, 4)
		assert.ErrorContains(t, err, want, text)
	}
	_, err := read(4, dictionary("'<f4'", "(1,)"), 4)
	assert.ErrorContains(t, err, "version 4.0")
}

func TestHeaderIsThatOfNumpy(t *testing.T) {
	file, err := os.ReadFile("../../testdata/checkpoints/bfloat16.npy")
	require.NoError(t, err)
	header, err := npy.AppendHeader(nil, codec.BF16, tensor.Shape{2, 3, 4})
	require.NoError(t, err)
	assert.Equal(t, string(file[:128]), string(header))
}

func TestArchiveRoundTrip(t *testing.T) {
	var file bytes.Buffer
	w := npy.NewArchiveWriter(&file)
	member, err := w.Create("layer/größe", codec.U8, tensor.Shape{3})
	require.NoError(t, err)
	_, err = io.WriteString(member, "abc")
	require.NoError(t, err)
	_, err = w.Create("../outside", codec.U8, nil)
	assert.ErrorContains(t, err, "cannot hold")
	require.NoError(t, w.Close())
	assert.EqualValues(t, file.Len(), npy.ArchiveSize([]string{"layer/größe"}, 128+3))

	arrays, err := npy.ReadArchive(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	require.Len(t, arrays, 1)
	assert.Equal(t, "layer/größe", arrays[0].Name)
	offset, stored := arrays[0].StoredAt()
	assert.True(t, stored)
	assert.Equal(t, "abc", string(file.Bytes()[offset:][:3]))

	_, err = npy.ReadArchive(bytes.NewReader(file.Bytes()), int64(file.Len()-30))
	assert.ErrorContains(t, err, "truncated")
}

package npy_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/npy"
)

func TestDataMustFillTheShape(t *testing.T) {
	for floats, want := range map[int]string{0: "0 bytes, but", 5: "20 bytes, but", 7: "28 bytes, but"} {
		var file bytes.Buffer
		w := npy.NewArchiveWriter(&file)
		member, err := w.Create("a", codec.F32, tensor.Shape{2, 3})
		require.NoError(t, err)
		for range floats {
			_, err = member.Write(make([]byte, 4))
		}
		assert.Equal(t, floats > 6, err != nil, floats)

		_, err = w.Create("b", codec.F32, tensor.Shape{0})
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, w.Close(), `array "a" was given `+want+" its type and shape take 24")
		_, err = npy.ReadArchive(bytes.NewReader(file.Bytes()), int64(file.Len()))
		assert.Error(t, err)
	}
}

func TestCreateRefusesAnArrayThatWouldBeLost(t *testing.T) {
	w := npy.NewArchiveWriter(io.Discard)
	create := func(name string) error {
		_, err := w.Create(name, codec.U8, tensor.Shape{0})
		return err
	}
	require.NoError(t, create("a"))
	assert.ErrorContains(t, create("a"), "two arrays")
	assert.ErrorContains(t, create("__MACOSX/a"), "cannot hold")
	assert.ErrorContains(t, create("data.pkl"), "cannot hold")
	require.NoError(t, w.Close())
	assert.ErrorContains(t, create("late"), "closed")
}

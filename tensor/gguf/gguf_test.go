package gguf_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/tensor/gguf"
)

func ExampleSwap() {
	little, _ := os.ReadFile("../../testdata/checkpoints/little.gguf")
	var big bytes.Buffer
	_ = gguf.Swap(context.Background(), &big, bytes.NewReader(little), int64(len(little)), gguf.BigEndian)

	h, _ := gguf.ReadHeader(bytes.NewReader(big.Bytes()), int64(big.Len()))
	fmt.Println(h.Order, h.Metadata[1:4], h.Tensors[0].Type, h.Tensors[0].Shape)
	// Output: big-endian [{answer i16 -42} {ratio f64 0.25} {tokens [3]string }] F16 [2,3]
}

func swap(ctx context.Context, file []byte, to gguf.ByteOrder) ([]byte, error) {
	var out bytes.Buffer
	err := gguf.Swap(ctx, &out, bytes.NewReader(file), int64(len(file)), to)
	return out.Bytes(), err
}

func TestSwapGivesTheTwinThatPythonWrote(t *testing.T) {
	twins := map[gguf.ByteOrder][]byte{}
	for order, name := range map[gguf.ByteOrder]string{gguf.LittleEndian: "little", gguf.BigEndian: "big"} {
		file, err := os.ReadFile("../../testdata/checkpoints/" + name + ".gguf")
		require.NoError(t, err)
		twins[order] = file
	}
	for _, file := range twins {
		for to, want := range twins {
			got, err := swap(t.Context(), file, to)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
	for cut := range len(twins[gguf.BigEndian]) - 32 {
		_, err := swap(t.Context(), twins[gguf.BigEndian][:cut+4], gguf.LittleEndian)
		require.ErrorContains(t, err, "truncated")
	}
}

func encode(t *testing.T, order binary.ByteOrder, fields ...any) (file []byte) {
	for _, field := range fields {
		var err error
		file, err = binary.Append(file, order, field)
		require.NoError(t, err)
	}
	return file
}

// oneTensor has an alignment of 128 and an array of arrays.
func oneTensor(t *testing.T, order binary.ByteOrder, kind uint32, elements uint64, data []byte) []byte {
	file := encode(t, order, []byte("GGUF"), uint32(3), uint64(1), uint64(2),
		uint64(17), []byte("general.alignment"), uint32(4), uint32(128),
		uint64(1), []byte("k"), uint32(9), uint32(9), uint64(1), uint32(2), uint64(2), []uint16{1, 2},
		uint64(1), []byte("t"), uint32(1), elements, kind, uint64(0))
	return slices.Concat(file, make([]byte, -len(file)&127), data)
}

func TestBlocksSwapOnlyTheirNumbers(t *testing.T) {
	// Each block is spelled as its struct: h is a half, w a 32-bit word, and a number so many bytes.
	const h, w = -2, -4
	for kind, c := range map[uint32]struct {
		elements uint64
		fields   []int
	}{
		2: {32, []int{h, 16}}, 3: {32, []int{h, h, 16}}, 6: {32, []int{h, w, 16}}, 7: {32, []int{h, h, w, 16}},
		8: {32, []int{h, 32}}, 10: {256, []int{16, 64, h, h}}, 11: {256, []int{32, 64, 12, h}},
		12: {256, []int{h, h, 12, 128}}, 13: {256, []int{h, h, 12, 32, 128}}, 14: {256, []int{128, 64, 16, h}},
		30: {1, []int{h}}, 39: {32, []int{1, 16}}, 9: {32, []int{h, h, 32}}, 20: {32, []int{h, 16}}, 23: {256, []int{h, h, 4, 128}},
		15: {256, append([]int{w, 256}, slices.Repeat([]int{h}, 16)...)}, 35: {256, []int{64, h}}, 41: {128, []int{h, 16}},
	} {
		var little, big []byte
		blocks := uint64(0)
		for ; len(little) < 1<<20+1000 && (blocks < 100 || !testing.Short()); blocks++ {
			for _, size := range c.fields {
				start := len(little)
				for range max(size, -size) {
					little = append(little, byte(len(little)%251))
				}
				if big = append(big, little[start:]...); size < 0 {
					slices.Reverse(big[start:])
				}
			}
		}
		got, err := swap(t.Context(), oneTensor(t, binary.LittleEndian, kind, blocks*c.elements, little), gguf.BigEndian)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(oneTensor(t, binary.BigEndian, kind, blocks*c.elements, big), got), gguf.Type(kind))
	}
}

func TestRefusals(t *testing.T) {
	le := binary.LittleEndian
	nested := encode(t, le, []byte("GGUF"), uint32(3), uint64(0), uint64(1), uint64(0), uint32(9))
	nested = append(nested, bytes.Repeat(encode(t, le, uint32(9), uint64(1)), 100)...)
	for want, file := range map[string][]byte{
		"type 99":     oneTensor(t, le, 99, 1, nil),
		"do not fill": oneTensor(t, le, 8, 33, make([]byte, 68)),
		"version 1":   encode(t, le, []byte("GGUF"), uint32(1), make([]byte, 16)),
		"truncated":   encode(t, le, []byte("GGUF"), uint32(3), uint64(1<<60), uint64(0)),
		"nested":      nested,
		"not GGUF":    []byte("\x93NUMPY"),
	} {
		written, err := swap(t.Context(), file, gguf.BigEndian)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, written)
	}
}

func TestSwapStops(t *testing.T) {
	file := oneTensor(t, binary.LittleEndian, 0, 1, make([]byte, 4))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := swap(ctx, file, gguf.BigEndian)
	assert.ErrorIs(t, err, context.Canceled)

	_, closed := io.Pipe()
	require.NoError(t, closed.Close())
	assert.ErrorIs(t, gguf.Swap(t.Context(), closed, bytes.NewReader(file), int64(len(file)), gguf.BigEndian), io.ErrClosedPipe)
}

func TestSizesOfTheNarrowestTypes(t *testing.T) {
	for kind, size := range map[uint32]int{41: 36, 42: 72} {
		file := oneTensor(t, binary.LittleEndian, kind, 256, make([]byte, size))
		h, err := gguf.ReadHeader(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		assert.EqualValues(t, size, h.Tensors[0].Size, gguf.Type(kind))

		_, err = gguf.ReadHeader(bytes.NewReader(file), int64(len(file)-1))
		assert.ErrorContains(t, err, "truncated", gguf.Type(kind))
	}
}

func TestSwapOfAReaderThatEndsEarly(t *testing.T) {
	const tensorBytes = 1024
	file := oneTensor(t, binary.LittleEndian, 0, tensorBytes/4, make([]byte, tensorBytes))
	file = append(file, make([]byte, 32)...)
	for _, to := range []gguf.ByteOrder{gguf.LittleEndian, gguf.BigEndian} {
		for _, missing := range []int{1, 32, 100} {
			err := gguf.Swap(t.Context(), io.Discard, bytes.NewReader(file[:len(file)-missing]), int64(len(file)), to)
			assert.ErrorIs(t, err, io.ErrUnexpectedEOF, missing)
		}
	}
}

// rewrittenFile is another file from the third reading of its start, which is Swap's own.
type rewrittenFile struct {
	before, after []byte
	readings      int
}

func (f *rewrittenFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset == 0 {
		f.readings++
	}
	if f.readings >= 3 {
		return bytes.NewReader(f.after).ReadAt(p, offset)
	}
	return bytes.NewReader(f.before).ReadAt(p, offset)
}

func TestSwapOfAHeaderThatIsRewritten(t *testing.T) {
	file := &rewrittenFile{
		before: oneTensor(t, binary.LittleEndian, 0, 1, make([]byte, 4)),
		after:  oneTensor(t, binary.LittleEndian, 1, 2, make([]byte, 4)),
	}
	assert.ErrorContains(t, gguf.Swap(t.Context(), io.Discard, file, int64(len(file.before)), gguf.BigEndian), "changed")
}

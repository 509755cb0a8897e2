package codec_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

func converter(t *testing.T, to, from codec.Format, opts ...codec.Option) *codec.Converter {
	c, err := codec.NewConverter(to, from, opts...)
	require.NoError(t, err)
	return c
}

func TestStreamsGiveWhatConvertGives(t *testing.T) {
	for _, c := range []*codec.Converter{
		converter(t, codec.F16, codec.F64.BigEndian()), converter(t, codec.F32, codec.E2M1), converter(t, codec.E2M1, codec.F32),
	} {
		for size, chunk := range map[int]int{0: 1, 3: 1, 40: 5, 40_001: 1 << 20, 70_000: 9999} {
			src := make([]byte, size*max(c.From().Size(), 1))
			kerneltest.Fill(src, rand.New(rand.NewPCG(1, 2)))
			want := make([]byte, (8*len(src)/c.From().Bits()*c.To().Bits()+7)/8)
			_, err := c.Convert(want, src)
			require.NoError(t, err)

			var copied, read, written bytes.Buffer
			_, err = io.Copy(&copied, codec.NewReader(iotest.DataErrReader(bytes.NewReader(src)), c))
			require.NoError(t, err)
			r := struct{ io.Reader }{codec.NewReader(iotest.HalfReader(bytes.NewReader(src)), c)}
			_, err = io.CopyBuffer(struct{ io.Writer }{&read}, r, make([]byte, chunk))
			require.NoError(t, err)
			w := codec.NewWriter(&written, c)
			for piece := range slices.Chunk(src, chunk) {
				n, err := w.Write(piece)
				require.NoError(t, err)
				require.Len(t, piece, n)
			}
			require.NoError(t, w.Close())
			for _, got := range []*bytes.Buffer{&copied, &read, &written} {
				assert.True(t, bytes.Equal(want, got.Bytes()), "%v, %d elements", c, size)
			}
			if size < 100 {
				assert.NoError(t, iotest.TestReader(codec.NewReader(iotest.OneByteReader(bytes.NewReader(src)), c), want))
			}
		}
	}
}

func TestStreamThatEndsInsideAnElement(t *testing.T) {
	c, src := converter(t, codec.U8, codec.U32), []byte{7, 0, 0, 0, 1, 2}
	got, err := io.ReadAll(codec.NewReader(bytes.NewReader(src), c))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Equal(t, []byte{7}, got)

	w := codec.NewWriter(io.Discard, c)
	_, err = w.Write(src)
	require.NoError(t, err)
	assert.ErrorContains(t, w.Close(), "2 bytes into a 4-byte u32")
}

func TestRangeErrorsCountFromTheStartOfTheStream(t *testing.T) {
	const index = 200_000
	c, src := converter(t, codec.U8, codec.U16, codec.Strict), make([]byte, 2*index+20)
	src[2*index+1] = 1
	want := &codec.RangeError{Index: index, Value: 256, To: codec.U8}
	got, err := io.ReadAll(codec.NewReader(bytes.NewReader(src), c))
	assert.Equal(t, want, err)
	assert.Len(t, got, index)

	var out bytes.Buffer
	w := codec.NewWriter(&out, c)
	n, err := w.Write(src)
	assert.Equal(t, want, err)
	assert.Equal(t, []int{2 * index, index}, []int{n, out.Len()})
	assert.Equal(t, want, w.Close())
}

type stalled struct{}

func (stalled) Read([]byte) (int, error)    { return 0, nil }
func (stalled) Write(p []byte) (int, error) { return len(p) / 2, nil }

func TestStreamsPassErrorsOn(t *testing.T) {
	c, broken := converter(t, codec.F32, codec.F16), errors.New("broken")
	got, err := io.ReadAll(codec.NewReader(io.MultiReader(bytes.NewReader(make([]byte, 3)), iotest.ErrReader(broken)), c))
	assert.Equal(t, broken, err)
	assert.Len(t, got, 4)
	_, err = io.ReadAll(codec.NewReader(stalled{}, c))
	assert.Equal(t, io.ErrNoProgress, err)
	_, err = io.ReadAll(codec.NewReader(stalled{}, nil))
	assert.ErrorContains(t, err, "NewConverter")

	n, err := codec.NewWriter(stalled{}, c).Write(make([]byte, 8))
	assert.Equal(t, io.ErrShortWrite, err)
	assert.Equal(t, 4, n)
	closed := codec.NewWriter(io.Discard, c)
	require.NoError(t, closed.Close())
	_, err = closed.Write([]byte{0, 0})
	assert.ErrorContains(t, err, "closed")
}

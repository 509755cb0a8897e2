package fuzz_test

import (
	"bytes"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

var (
	elementFormats = slices.Collect(codec.Formats())
	elementSeed    = []byte("\x01\x00\x80\x7f\xd5\xcc\x89\x3e\x00\x80\xe8\x43\x7f\x80\xff\x7b")
)

func elementFormat(choice uint8) codec.Format {
	f := elementFormats[int(choice&0x7f)%len(elementFormats)]
	if choice >= 0x80 {
		return f.BigEndian()
	}
	return f
}

func elementOption(to, from codec.Format, choice uint8) codec.Option {
	options := elementref.OptionsFor(to, from)
	return options[int(choice)%len(options)]
}

// wholeElements cuts data to a size that every format divides and that the
// reference gets through quickly.
func wholeElements(data []byte) []byte { return data[:min(len(data), 1024)/48*48] }

// FuzzKernels checks every tier against portable, beside guard pages.
func FuzzKernels(f *testing.F) {
	cases, harness := kerneltest.Cases(), kerneltest.NewHarness(f, 1<<10)
	for i := range cases {
		f.Add(uint16(i), uint16(70+i), uint16(i), elementSeed)
	}
	f.Fuzz(func(t *testing.T, which, n, placement uint16, data []byte) {
		at := kerneltest.Placement{
			Offset: int(placement & 63), AtEnd: placement&64 != 0, InPlace: placement&128 != 0, Stream: placement&256 != 0,
		}
		data, next := append(slices.Clip(data), 0), 0
		harness.Check(t, cases[int(which)%len(cases)], int(n%(1<<10)), at, func(b []byte) {
			for i := range b {
				b[i], next = data[next], (next+1)%len(data)
			}
		})
	})
}

// FuzzElements checks portable against the reference, and every tier against portable.
func FuzzElements(f *testing.F) {
	for i := range uint8(len(elementFormats)) {
		f.Add(i, 7*i+1, i, bytes.Repeat(elementSeed, 3))
	}
	f.Fuzz(func(t *testing.T, toChoice, fromChoice, option uint8, data []byte) {
		if to, from := elementFormat(toChoice), elementFormat(fromChoice); elementref.Allowed(to, from) {
			elementref.Check(t, to, from, elementOption(to, from, option), wholeElements(data))
		}
	})
}

// FuzzScales has scales of any bits, but where integers need proper ones. Bits of
// mode add zero points and biases.
func FuzzScales(f *testing.F) {
	for i := range uint8(len(elementFormats)) {
		f.Add(i, 7-i, 5*i, 8*i, i%8, 16*i, i, uint32(0x3b000000)+uint32(i)<<24, bytes.Repeat(elementSeed, 20))
	}
	f.Fuzz(func(t *testing.T, toChoice, fromChoice, mode, columns, blockRows, blockColumns, offset uint8, scale uint32, data []byte) {
		to, from, divide := elementFormat(toChoice), elementFormat(fromChoice), mode&4 != 0
		if to.IsComplex() || from.IsComplex() || to == codec.E8M0 {
			return
		}
		s := codec.Scales{Columns: int(columns), BlockRows: int(blockRows), BlockColumns: int(blockColumns), Offset: 8 * int(offset%64)}
		for i := range uint32(9000) {
			bits := scale + i*0x12345
			if divide && to.IsInteger() && bits>>23&0xff == 0xff {
				bits ^= 1 << 30
			}
			s.Values = append(s.Values, math.Float32frombits(bits))
			if mode&8 != 0 {
				s.Zeros = append(s.Zeros, float32(int8(bits)>>(mode>>5)))
			}
			if mode&16 != 0 {
				s.Biases = append(s.Biases, math.Float32frombits(bits^0x80001234))
			}
		}
		elementref.CheckScaled(t, to, from, elementref.Options[mode%4], wholeElements(data), s, divide)
	})
}

// FuzzSharedScales repeats its data over enough rows for a table of each scale to pay.
func FuzzSharedScales(f *testing.F) {
	for i := range uint8(8) {
		f.Add(i, 37*i, 3*i, i, 500*uint16(i), uint32(0x3b000000)+uint32(i)<<25, uint32(0x80012345), elementSeed)
	}
	f.Fuzz(func(t *testing.T, formats, mode, columns, blockColumns uint8, offset uint16, scale, step uint32, data []byte) {
		to := []codec.Format{codec.BF16, codec.F16, codec.BF16.BigEndian(), codec.F16.BigEndian()}[formats&3]
		from := []codec.Format{codec.E4M3FN, codec.E5M2}[formats>>2&1]
		s := codec.Scales{Columns: 128 * int(columns%40), BlockRows: int(mode>>2) * 4, BlockColumns: 64 * int(blockColumns%8), Offset: int(offset)}
		for i := range uint32(2000) {
			s.Values = append(s.Values, math.Float32frombits(scale+i*step))
		}
		const n = 25_000
		data = append(slices.Clip(data), 1)
		elementref.CheckScaled(t, to, from, elementref.Options[mode%4], bytes.Repeat(data, n/len(data)+1)[:n], s, false)
	})
}

// FuzzStreams requires that the sizes of reads and writes change nothing.
func FuzzStreams(f *testing.F) {
	for i := range uint8(len(elementFormats)) {
		f.Add(i, 5*i+2, i, i, elementSeed[i%4:])
	}
	f.Fuzz(func(t *testing.T, toChoice, fromChoice, option, chunk uint8, data []byte) {
		to, from := elementFormat(toChoice), elementFormat(fromChoice)
		c, err := codec.NewConverter(to, from, elementOption(to, from, option))
		if err != nil {
			return
		}
		whole := len(data) - len(data)%max(c.From().Size(), 1)
		want := make([]byte, 64*len(data))
		n, wantErr := c.Convert(want, data[:whole])
		want = want[:(n*c.To().Bits()+7)/8]

		var written bytes.Buffer
		var pieces []io.Reader
		w := codec.NewWriter(&written, c)
		for piece := range slices.Chunk(data, 1+int(chunk)) {
			pieces = append(pieces, bytes.NewReader(piece))
			_, _ = w.Write(piece) // Close repeats the error
		}
		writeErr := w.Close()
		read, readErr := io.ReadAll(codec.NewReader(io.MultiReader(pieces...), c))
		for _, err := range []error{readErr, writeErr} {
			switch {
			case wantErr != nil:
				require.EqualError(t, err, wantErr.Error())
			case whole < len(data):
				require.ErrorIs(t, err, io.ErrUnexpectedEOF)
			default:
				require.NoError(t, err)
			}
		}
		require.Equal(t, string(want), string(read))
		require.Equal(t, string(want), written.String())
	})
}

package fuzz_test

import (
	"bufio"
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/y4m"
)

// FuzzY4M checks that a header which is read can be written back, and that frames are found only where they start.
func FuzzY4M(f *testing.F) {
	f.Add([]byte("YUV4MPEG2 W2 H2 F30000:1001 It A128:117 C420mpeg2 XYSCSS=420MPEG2 XCOLORRANGE=LIMITED\nFRAME\n123456FRAME Xa\n123"))
	f.Add([]byte("YUV4MPEG2 W1 H1 I? XYSCSS=444P10\nFRAME\n123456"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := bufio.NewReaderSize(bytes.NewReader(data), len(data))
		header, err := y4m.ReadHeader(r)
		if err != nil {
			return
		}
		again, err := y4m.ReadHeader(bufio.NewReader(strings.NewReader(header.Line())))
		require.NoError(t, err)
		require.Equal(t, header, again)

		size, _, err := header.Layout.FrameSize(header.Width, header.Height, 0)
		for err == nil {
			require.Positive(t, size)
			rest := data[len(data)-r.Buffered():]
			if y4m.ReadFrameLine(r) != nil {
				return
			}
			require.True(t, bytes.HasPrefix(rest, []byte("FRAME")))
			_, err = r.Discard(size)
		}
	})
}

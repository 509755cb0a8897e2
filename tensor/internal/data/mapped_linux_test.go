package data

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/edsrzf/mmap-go"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

func TestAMappedFileThatShrinksIsAnError(t *testing.T) {
	const rows, columns, codeBytes, scaleBytes = 1024, 4096, 1024 * 4096 / 2, 1024 * 4
	dst := make([]byte, rows*columns*4)
	// The codes are missed before the work starts, and the scales in the middle of it.
	for _, left := range []int64{codeBytes / 2, codeBytes} {
		handle, err := os.Create(filepath.Join(t.TempDir(), "weight"))
		require.NoError(t, err)
		defer handle.Close()
		require.NoError(t, handle.Truncate(codeBytes+scaleBytes))
		file := NewFile("weight", handle)
		file.Map = func() ([]byte, func() error, error) {
			mapped, err := mmap.Map(handle, mmap.RDONLY, 0)
			require.NoError(t, handle.Truncate(left))
			return mapped, mapped.Unmap, err
		}
		scales := &Stored{Format: codec.F32, File: file, Offset: codeBytes, Size: scaleBytes}
		reader, err := Values{
			Data: &Stored{File: file, Size: codeBytes}, Shape: tensor.Shape{rows, columns},
			Packing: &Packing{
				Bits: 4, Rows: rows, Columns: columns, RowBytes: columns / 2,
				BlockRows: 1, BlockColumns: columns, GridColumns: 1, Scales: GridOf(scales, ByRows),
			},
		}.As(codec.F32, codec.Strict)
		require.NoError(t, err)
		// Load decides this by counting page faults, to which an emulator adds its own.
		reader.stream = true
		require.ErrorIs(t, reader.loadAll(t.Context(), dst, codec.F32), fault.ErrIncomplete)
	}
}

package data

import (
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/tensor"
)

// byteRows is rows of bytes at a pitch.
type byteRows struct {
	bytes []byte
	pitch int64
}

// at returns the rows from one on, less the bytes that each starts with.
func (r byteRows) at(row, skipped int64) byteRows {
	return byteRows{r.bytes[row*r.pitch+skipped:], r.pitch}
}

func (r byteRows) from(row int64) byteRows { return r.at(row, 0) }

func (r byteRows) plane() engine.Plane { return engine.Plane{Bytes: r.bytes, Pitch: int(r.pitch)} }

func copyRows(dst, src byteRows, rows, size int64) {
	for row := range rows {
		copy(dst.from(row).bytes[:size], src.from(row).bytes)
	}
}

// transpose fills rows of dst with the columns of src. It goes right to a kernel if one
// fits, since tiles are too small to repay the checks of [tensor.Copy].
func (s *packedScratch) transpose(dst, src byteRows, f codec.Format, rows, columns int64) error {
	// The kernel comes back to each row of dst, so it gets no more than the first-level cache holds.
	const rowsAtOnce = 2 * kernel.LongSide
	size, done := int64(f.Size()), int64(0)
	s.transposer.Set(int(asm.Best()), int(size), dst.bytes, int(dst.pitch), src.bytes, int(src.pitch))
	s.transposer.WalkDown(true) // the tall kernels store whole cache lines
	for done < rows {
		count := min(rowsAtOnce, rows-done)
		fits := s.transposer.Run(int(done*dst.pitch), int(done*size), int(columns), int(count))
		if !fits {
			shape := tensor.Shape{rows - done, columns}
			return tensor.Copy(
				tensor.Array{Data: dst.from(done).bytes, Format: f, Shape: shape, Strides: []int64{dst.pitch, size}},
				tensor.Array{Data: src.at(0, done*size).bytes, Format: f, Shape: shape, Strides: []int64{size, src.pitch}})
		}
		done += count
	}
	return nil
}

// byteRange is the same stretch of several rows of a tensor.
type byteRange struct{ offset, pitch, rows, size int64 }

// bytesOfARead take as long to copy from the page cache as a read takes to start.
const bytesOfARead = 8 << 10

// readRange copies a range of t to dst.
func (s *scratch) readRange(ctx context.Context, dst byteRows, t *Stored, from byteRange) error {
	if rows, ok := s.mapped.view(t, from); ok {
		copyRows(dst, rows, from.rows, from.size)
		return nil
	}
	if from.rows == 1 || max(from.pitch, dst.pitch) == from.size {
		return t.Read(ctx, dst.bytes[:from.rows*from.size], from.offset)
	}
	gap := t.File.Pace.Gap
	if s.packed.readsThrough {
		gap = max(gap, bytesOfARead)
	}
	end := from.offset + (from.rows-1)*from.pitch + from.size
	for i := range from.rows {
		row, offset := dst.bytes[i*dst.pitch:][:from.size], from.offset+i*from.pitch
		if from.pitch-from.size > gap {
			if err := t.Read(ctx, row, offset); err != nil {
				return err
			}
			continue
		}
		src, err := s.raw.read(ctx, t, offset, from.size, end)
		if err != nil {
			return err
		}
		copy(row, src)
	}
	return nil
}

// readTight returns a range of t without the gaps, until its next call. It is read-only.
func (s *scratch) readTight(ctx context.Context, t *Stored, from byteRange) ([]byte, error) {
	if rows, ok := s.mapped.view(t, from); ok && (from.rows == 1 || from.pitch == from.size) {
		return rows.bytes[:from.rows*from.size], nil
	}
	tight := s.packed.stored.sized(from.rows * from.size)
	return tight, s.readRange(ctx, byteRows{tight, from.size}, t, from)
}

// readRows returns a range of t at any pitch, until its next call or that of readTight.
func (s *scratch) readRows(ctx context.Context, t *Stored, from byteRange) (byteRows, error) {
	if rows, ok := s.mapped.view(t, from); ok {
		// The processor does not foresee short rows far apart, and would wait for each in turn.
		for row := range from.rows {
			asm.Prefetch(rows.from(row).bytes[:from.size])
		}
		return rows, nil
	}
	tight, err := s.readTight(ctx, t, from)
	return byteRows{tight, from.size}, err
}

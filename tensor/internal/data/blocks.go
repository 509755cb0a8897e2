package data

import (
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
)

// BlockCoding says that a tensor's elements, which are F32, are stored in ggml's blocks.
// The zero value says that they are not.
type BlockCoding struct {
	Format      block.Format
	IsBigEndian bool
}

// blockReader decodes whole blocks right to a Reader's format, and any others to F32.
type blockReader struct{ direct, toFloats *block.Decoder }

func newBlockReader(from block.Format, to codec.Format, overflow codec.Option) (b blockReader, err error) {
	if b.direct, err = block.NewDecoder(to, from, overflow); err != nil {
		return b, err
	}
	b.toFloats, err = block.NewDecoder(codec.F32, from)
	return b, err
}

// readBlocks is readRun for blocks.
func (r *Reader) readBlocks(ctx context.Context, s *scratch, dst []byte, first, count, useful int64) error {
	elements, size := int64(r.Blocks.Format.Elements()), int64(r.Blocks.Format.Size())
	start, end := first/elements, ceil.Div(first+count, elements)
	src, err := s.raw.read(ctx, r.Data, start*size, (end-start)*size, ceil.Div(useful, elements)*size)
	if err != nil {
		return err
	}
	if r.Blocks.IsBigEndian {
		// The window may be read again, so it keeps the file's order.
		src = append(s.swapped.sized(int64(len(src)))[:0], src...)
		if err := block.Swap(src, r.Blocks.Format); err != nil {
			return r.explain(err, first)
		}
	}
	if (end-start)*elements == count && r.Scales == nil {
		_, err := r.blocks.direct.DecodePiece(engine.Internal{}, dst, src, r.stream && count >= minStreamedElements)
		return r.explain(err, first)
	}
	floats := s.widened.sized((end - start) * elements * floatBytes)
	if _, err := r.blocks.toFloats.Decode(floats, src); err != nil {
		return r.explain(err, first)
	}
	return r.convertRun(ctx, s, dst, floats[(first-start*elements)*floatBytes:][:count*floatBytes], first, count)
}

package opencl

import (
	"encoding/binary"
	"math"

	"github.com/bufcast/bufcast/device/opencl/internal/clgen"
	"github.com/bufcast/bufcast/internal/engine"
)

// packTerms returns the terms of a range of blocks as a program reads them.
func packTerms(s *engine.Scales, first, end int64, shape clgen.Shape) []byte {
	packed := make([]byte, 0, int(end-first)*shape.Terms*shape.TermBits/8)
	for block := first; block < end; block++ {
		for term := range shape.Terms {
			if x := s.Term(term, block); shape.TermBits == 64 {
				packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(x))
			} else {
				packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(x)))
			}
		}
	}
	return packed
}

// unpackTerms gives all of s the terms of one block that was packed.
func unpackTerms(s *engine.Scales, packed []byte, block int64, shape clgen.Shape) {
	for term := range shape.Terms {
		bits := packed[(int(block)*shape.Terms+term)*shape.TermBits/8:]
		s.Grids[term] = nil
		if shape.TermBits == 64 {
			s.Constants[term] = math.Float64frombits(binary.LittleEndian.Uint64(bits))
		} else {
			s.Constants[term] = float64(math.Float32frombits(binary.LittleEndian.Uint32(bits)))
		}
	}
}

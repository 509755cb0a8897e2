package data

import (
	"context"
	"math"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/kernel"
)

// readNestedScales takes scales that are codes themselves, with a scale for each run of them.
func (p *Packing) readNestedScales(ctx context.Context, s *scratch, dst []float32, r rect) error {
	var levels [256]float32
	nested, first := &p.Nested, r.row*p.GridColumns+r.column
	firstRun := first / nested.Run
	scales := s.scales.sized(ceil.Div(first+(r.height-1)*p.GridColumns+r.width, nested.Run) - firstRun)
	if err := readFloats(ctx, s, levels[:], nested.Levels, nested.Levels.Format, 0); err != nil {
		return err
	}
	if err := readFloats(ctx, s, scales, nested.Scales, nested.Scales.Format, firstRun); err != nil {
		return err
	}
	codes, err := s.readTight(ctx, p.Scales.Data, byteRange{first, p.GridColumns, r.height, r.width})
	if err != nil {
		return err
	}
	scaler := levelScaler{levels: &levels, offset: nested.Offset}
	if len(codes) >= minScaledInVectors && permutesBytes() && scaler.staysFinite(scales) {
		scaler.useKernel(&s.packed)
	}
	if r.width == p.GridColumns { // runs go on from one row to the next
		r.height, r.width = 1, r.height*r.width
	}
	for y := range r.height {
		for at, end := first+y*p.GridColumns, first+y*p.GridColumns+r.width; at < end; {
			n := min(end-at, nested.Run-at%nested.Run)
			scaler.scale(dst[:n], codes, scales[at/nested.Run-firstRun:][:1])
			dst, codes, at = dst[n:], codes[n:], at+n
		}
	}
	return nil
}

// minScaledInVectors codes repay the planes of their levels.
const minScaledInVectors = 4096

// levelScaler turns the codes of nested scales into floats.
type levelScaler struct {
	levels *[256]float32
	offset float32
	op     kernel.Op // without a kernel until useKernel
	call   kernel.Call
}

// staysFinite rules out NaN, whose bits the kernel does not define.
func (l *levelScaler) staysFinite(scales []float32) bool {
	return largest(l.levels[:])*largest(scales)+math.Abs(float64(l.offset)) < math.MaxFloat32
}

// useKernel is for a little-endian machine.
func (l *levelScaler) useKernel(memory *packedScratch) {
	planes := memory.bytes.sized(int64(len(kernel.LevelPlanes{})))
	for code, level := range l.levels {
		for plane := range floatBytes {
			planes[plane*len(l.levels)+code] = byte(math.Float32bits(level) >> (8 * plane))
		}
	}
	l.op, l.call.Operand[2] = kernel.ScaleLevels(l.offset), planes
}

// scale takes codes of one run, and the scale of that.
func (l *levelScaler) scale(dst []float32, codes []byte, scale []float32) {
	done := 0
	if l.op.Kernel != nil && len(dst) >= kernel.BlockLanes {
		done = len(dst) &^ (kernel.BlockLanes - 1)
		l.call.Operand[0], l.call.Operand[1], l.call.Operand[3] = codec.Bytes(dst[:done]), codes[:done], codec.Bytes(scale)
		l.op.RunAlone(int(asm.Best()), &l.call)
	}
	scaleLevels(dst[done:], codes[done:], l.levels, scale[0], l.offset)
}

// scaleLevels takes four codes at a time, since the loop would cost as much as one.
func scaleLevels(dst []float32, codes []byte, levels *[256]float32, scale, offset float32) {
	value := func(code byte) float32 { return float32(levels[code]*scale) + offset }
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		to, from := (*[4]float32)(dst[i:i+4]), (*[4]byte)(codes[i:i+4])
		to[0], to[1], to[2], to[3] = value(from[0]), value(from[1]), value(from[2]), value(from[3])
	}
	for ; i < len(dst); i++ {
		dst[i] = value(codes[i])
	}
}

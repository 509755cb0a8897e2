package block

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/bufcast/bufcast/internal/kernel"
)

// packer puts the results of a search where a layout says.
type packer struct {
	layout      *layout
	blockGroups int
	scale, bias factorWriter
	// Codes of less than a byte move eight at a time: to as many bytes, or a bit of each to one byte.
	toBytes, toBits []eightCodes
	codeOf          *[256]byte // for each level as a byte, if the layout lists its levels
}

type eightCodes struct {
	first, offset int // of the codes, and of their place in the block
	down, up      uint8
	mask          uint64
}

const everyByte = 0x0101010101010101

func newPacker(l *layout, blockGroups int) packer {
	p := packer{layout: l, blockGroups: blockGroups, scale: l.newFactorWriter(l.scale), bias: l.newFactorWriter(l.bias)}
	for _, f := range l.codes {
		for index, bit := range f.places() {
			eight := eightCodes{index, bit / 8, uint8(f.to), uint8(bit % 8), (1<<f.width - 1) * everyByte}
			switch {
			case index%8 != 0 || f.width == 8:
			case f.axes[0].bits == 8:
				p.toBytes = append(p.toBytes, eight)
			default:
				p.toBits = append(p.toBits, eight)
			}
		}
	}
	if l.levels != nil {
		p.codeOf = new([256]byte)
		for code, level := range slices.Backward(l.levels) {
			p.codeOf[byte(level)] = byte(code)
		}
	}
	return p
}

// pack returns the first blocks of a batch.
func (p *packer) pack(tier int, b *batch, blocks int) []byte {
	size, elements := p.layout.size, p.layout.elements
	packed, codes := b.packed[:blocks*size], b.codes[:blocks*elements]
	clear(packed)
	if p.layout.codes[0].width == 8 {
		copyCodes(packed[min(p.layout.codes[0].byte, len(packed)):], codes, size)
	}
	for i := 0; p.codeOf != nil && i < len(codes); i++ {
		codes[i] = p.codeOf[codes[i]]
	}
	for _, eight := range p.toBytes {
		eight.toBytes(packed, codes, size, elements)
	}
	for _, eight := range p.toBits {
		eight.toBits(packed, codes, size, elements)
	}
	p.scale.write(tier, packed, size, p.blockGroups, b.row(kernel.ScaleRow), b.row(kernel.ScaleUnitRow))
	p.bias.write(tier, packed, size, p.blockGroups, b.row(kernel.BiasRow), b.row(kernel.BiasUnitRow))
	return packed
}

// copyCodes is for blocks of 32 whole bytes.
func copyCodes(packed, codes []byte, size int) {
	for from, to := 0, 0; from < len(codes); from, to = from+32, to+size {
		run := [32]byte(codes[from:])
		*(*[32]byte)(packed[to:]) = run
	}
}

func (e eightCodes) toBytes(packed, codes []byte, size, elements int) {
	for from, to := e.first, e.offset; to < len(packed); from, to = from+elements, to+size {
		place := packed[to : to+8]
		bits := binary.LittleEndian.Uint64(codes[from:from+8]) >> (e.down & 7) & e.mask
		binary.LittleEndian.PutUint64(place, binary.LittleEndian.Uint64(place)|bits<<(e.up&7))
	}
}

// toBits multiplies, which adds the lowest bit of byte i at bit 56 + i.
func (e eightCodes) toBits(packed, codes []byte, size, elements int) {
	for from, to := e.first, e.offset; to < len(packed); from, to = from+elements, to+size {
		packed[to] = byte(binary.LittleEndian.Uint64(codes[from:from+8]) >> (e.down & 7) & e.mask * 0x0102040810204080 >> 56)
	}
}

// factorWriter stores a scale or a bias.
type factorWriter struct {
	factor
	pieces []piece // of the multipliers of one block
}

func (l *layout) newFactorWriter(f factor) factorWriter {
	if f.multipliers == nil {
		return factorWriter{factor: f}
	}
	return factorWriter{f, l.pieces(f.multipliers, f.multipliers.count(), l.elements)}
}

// write takes factors that the format holds exactly, as multiples of their units if
// it has multipliers.
func (w *factorWriter) write(tier int, packed []byte, size, blockGroups int, factors, units *lanes) {
	switch {
	case w.float == nil:
	case w.kind == kernel.ExponentScale:
		for at, group := w.float[0].byte, 0; at < len(packed); at, group = at+size, group+1 {
			packed[at] = byte(math.Float32bits(factors.at(group))>>23) + 1
		}
	case w.pieces == nil:
		w.writeHalves(tier, packed, size, blockGroups, factors)
	default:
		w.writeHalves(tier, packed, size, blockGroups, units)
		for at, group := 0, 0; at < len(packed); at, group = at+size, group+blockGroups {
			w.writeMultipliers(packed[at:at+size], factors, group, blockGroups, units.at(group))
		}
	}
}

var toHalves = kernel.ConvertFloat(kernel.Half, kernel.Float)

func (w *factorWriter) writeHalves(tier int, packed []byte, size, blockGroups int, floats *lanes) {
	var halves [2 * batchGroups]byte
	toHalves.RunAlone(tier, &kernel.Call{Operand: operands{halves[:], floats[:]}})
	for at, group := w.float[0].byte, 0; at < len(packed); at, group = at+size, group+blockGroups {
		binary.LittleEndian.PutUint16(packed[at:at+2], binary.LittleEndian.Uint16(halves[2*group:2*group+2]))
	}
}

func (w *factorWriter) writeMultipliers(block []byte, factors *lanes, first, count int, unit float32) {
	var multipliers [16]int32
	for i := 0; unit != 0 && i < count; i++ {
		multipliers[i] = int32(factors.at(first+i)/(unit*w.step)) - int32(w.base)
	}
	for _, p := range w.pieces {
		block[p.bit>>3] |= byte(multipliers[p.lane&15] >> (p.to & 15) & (1<<(p.width&15) - 1) << (p.bit & 7))
	}
}

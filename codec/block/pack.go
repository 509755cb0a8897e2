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
	// Codes move eight at a time: to as many bytes, or a bit of each to one byte.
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
			case index%8 != 0:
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
func (p *packer) pack(b *batch, blocks int) []byte {
	size, elements := p.layout.size, p.layout.elements
	packed, codes := b.packed[:blocks*size], b.codes[:blocks*elements]
	clear(packed)
	for i := 0; p.codeOf != nil && i < len(codes); i++ {
		codes[i] = p.codeOf[codes[i]]
	}
	for _, eight := range p.toBytes {
		eight.toBytes(packed, codes, size, elements)
	}
	for _, eight := range p.toBits {
		eight.toBits(packed, codes, size, elements)
	}
	p.scale.write(packed, size, p.blockGroups, b.row(kernel.ScaleRow), b.row(kernel.ScaleUnitRow))
	p.bias.write(packed, size, p.blockGroups, b.row(kernel.BiasRow), b.row(kernel.BiasUnitRow))
	return packed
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
func (w *factorWriter) write(packed []byte, size, blockGroups int, factors, units *lanes) {
	if w.float == nil {
		return
	}
	floats := factors
	if w.pieces != nil {
		floats = units
	}
	for at, group := 0, 0; at < len(packed); at, group = at+size, group+blockGroups {
		block, float := packed[at:at+size], floats.at(group)
		if w.kind == kernel.ExponentScale {
			block[w.float[0].byte] = byte(math.Float32bits(float)>>23) + 1
			continue
		}
		binary.LittleEndian.PutUint16(block[w.float[0].byte:], kernel.NarrowToHalf(math.Float32bits(float)))
		if w.pieces == nil || float == 0 {
			continue
		}
		var multipliers [16]int32
		for i := range blockGroups {
			multipliers[i] = int32(factors.at(group+i)/(float*w.step)) - int32(w.base)
		}
		for _, p := range w.pieces {
			block[p.bit>>3] |= byte(multipliers[p.lane&15] >> (p.to & 15) & (1<<(p.width&15) - 1) << (p.bit & 7))
		}
	}
}

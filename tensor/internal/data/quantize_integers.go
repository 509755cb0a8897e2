package data

import (
	"bytes"
	"math"
	"slices"

	"github.com/bufcast/bufcast/codec"
)

// unsignedZero is the code of zero in U8.
const unsignedZero = 128

// integerScale returns the scale of a row of 8-bit integers. It spreads the row over all
// 255 steps, as compressed-tensors does. The largest value may then be half a step off,
// so a row of one value gets a scale that makes it exact.
func integerScale(magnitude float32, isConstant bool, f codec.Format) float32 {
	const halfRange, clipsPast, exactCode = 127.5, 128.5, 64
	scale := magnitude / halfRange
	if isConstant {
		scale = magnitude / exactCode
	}
	nearest := scale
	switch f {
	case codec.BF16:
		nearest = codec.NewBFloat16(scale).Float32()
	case codec.F16:
		nearest = codec.NewFloat16(scale).Float32()
	}
	if float64(magnitude) <= clipsPast*float64(nearest) {
		return nearest
	}
	// A subnormal scale has so few digits that the nearest would clip.
	return scaleAtLeast(math.Nextafter32(scale, math.MaxFloat32), f)
}

// constantRows tells which rows hold one value. It sees them in order, and a long one in parts.
type constantRows struct {
	isConstant []bool
	first      []byte // element of the latest row
}

func (c *constantRows) see(values []byte, piece box, size int) {
	for part := range slices.Chunk(values, int(piece.extent[1])*size) {
		if piece.start[1] == 0 {
			c.isConstant, c.first = append(c.isConstant, true), append(c.first[:0], part[:size]...)
		}
		if !bytes.HasPrefix(part, c.first) || !bytes.Equal(part[size:], part[:len(part)-size]) {
			c.isConstant[len(c.isConstant)-1] = false
		}
	}
}

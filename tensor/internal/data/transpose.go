package data

import (
	"slices"

	"github.com/bufcast/bufcast/tensor"
)

// transpose copies src, a box in the order o, to dst in row-major order.
func transpose(dst, src []byte, extent tensor.Shape, o Order, size int) {
	to, from := strides(extent), arrange(o, strides(arrange(o, extent)))
	rowAxis, columnAxis := len(extent)-2, len(extent)-1
	if o == ColumnMajor {
		rowAxis = 0
	}
	planes := slices.Clone(extent)
	planes[rowAxis], planes[columnAxis] = 1, 1
	at := make(tensor.Shape, len(extent))
	for more := true; more; more = advance(at, nil, planes) {
		p := plane{
			dst: dst[int(dot(at, to))*size:], src: src[int(dot(at, from))*size:], size: size,
			dstPitch: int(to[rowAxis]) * size, srcPitch: int(from[columnAxis]) * size,
		}
		p.transpose(int(extent[rowAxis]), int(extent[columnAxis]))
	}
}

// plane is a matrix whose rows are contiguous in dst and whose columns are in src.
type plane struct {
	dst, src                 []byte
	size, dstPitch, srcPitch int
}

// transpose takes a few columns at a time, so that their cache lines last from
// one row to the next.
func (p plane) transpose(rows, columns int) {
	const strip = 8
	for first := 0; first < columns; first += strip {
		width := min(strip, columns-first) * p.size
		for row := range rows {
			dst := p.dst[row*p.dstPitch+first*p.size:][:width]
			gather(dst, p.src[first*p.srcPitch+row*p.size:], p.size, p.srcPitch)
		}
	}
}

func gather(dst, src []byte, size, pitch int) {
	for i, j := 0, 0; i < len(dst); i, j = i+size, j+pitch {
		switch size {
		case 1:
			dst[i] = src[j]
		case 2:
			*(*[2]byte)(dst[i:]) = [2]byte(src[j:])
		case 4:
			*(*[4]byte)(dst[i:]) = [4]byte(src[j:])
		default:
			copy(dst[i:i+size], src[j:])
		}
	}
}

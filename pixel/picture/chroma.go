package picture

import (
	"encoding/binary"
	"image"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// A JPEG's chroma lies midway between the pixels that share it. So along an axis
// that is halved, a pixel takes ¾ of its own sample and ¼ of the next nearest.
// Halves round down and up in turn, so that colours do not drift. They do so in
// libjpeg's pattern, since browsers show, and models are trained on, its results.

// An interpolator writes the chroma of the pixels in row y, from a plane of rows.
// It writes two values for each sample of a row that is halved.
type interpolator func(dst []byte, plane chromaPlane, y int)

// interpolators leaves out 4:1:1 and 4:1:0, whose chroma libjpeg repeats too.
var interpolators = map[image.YCbCrSubsampleRatio]interpolator{
	image.YCbCrSubsampleRatio422: func(dst []byte, plane chromaPlane, y int) {
		widen(dst, plane.row(y), plane.row(y), 7, 8)
	},
	image.YCbCrSubsampleRatio420: func(dst []byte, plane chromaPlane, y int) {
		near, far := plane.rowsAround(y)
		widen(dst, near, far, 8, 7)
	},
	image.YCbCrSubsampleRatio440: func(dst []byte, plane chromaPlane, y int) {
		near, far := plane.rowsAround(y)
		for x := range near {
			dst[x] = byte((3*int(near[x]) + int(far[x]) + 1 + y%2) / 4)
		}
	},
}

// widen blends two rows, and then each column with both its neighbours. The sums
// are in sixteenths, and are rounded by adding evenHalf and oddHalf in turn.
func widen(dst, near, far []byte, evenHalf, oddHalf uint64) {
	column := func(x int) uint64 { return 3*uint64(near[x]) + uint64(far[x]) }
	last := len(near) - 1
	dst[0], dst[2*last+1] = byte((4*column(0)+evenHalf)/16), byte((4*column(last)+oddHalf)/16)

	// Two pixels lie between each column and the next. Four columns go at once, in the 16-bit lanes of a word.
	const eachLane, lowBytes = 0x0001000100010001, 0x00ff00ff00ff00ff
	x := 0
	for ; x+4 <= last; x += 4 {
		left := 3*toLanes(near[x:x+4]) + toLanes(far[x:x+4])
		right := left>>16 | column(x+4)<<48
		odd, even := (3*left+right+oddHalf*eachLane)/16, (left+3*right+evenHalf*eachLane)/16
		binary.LittleEndian.PutUint64(dst[2*x+1:2*x+9], odd&lowBytes|even&lowBytes<<8)
	}
	for ; x < last; x++ {
		left, right := column(x), column(x+1)
		dst[2*x+1], dst[2*x+2] = byte((3*left+right+oddHalf)/16), byte((left+3*right+evenHalf)/16)
	}
}

// toLanes widens four bytes to 16 bits each.
func toLanes(four []byte) uint64 {
	word := uint64(binary.LittleEndian.Uint32(four))
	word = (word | word<<16) & 0x0000ffff0000ffff
	return (word | word<<8) & 0x00ff00ff00ff00ff
}

// chromaPlane is the samples of Cb or Cr, without the padding of the JPEG's blocks.
type chromaPlane struct {
	pix                  []byte
	pitch, width, height int
}

// row repeats the first and the last row beyond the plane.
func (p chromaPlane) row(y int) []byte {
	return p.pix[min(max(y, 0), p.height-1)*p.pitch:][:p.width]
}

// rowsAround returns the two rows of a plane of half the height that lie nearest to row y of pixels.
func (p chromaPlane) rowsAround(y int) (near, far []byte) {
	return p.row(y / 2), p.row(y/2 - 1 + 2*(y%2))
}

// stripRows are few enough for their chroma to stay in cache.
const stripRows = 8

// decodeInterpolated makes a strip of 4:4:4 at a time. The photo must start at (0, 0).
func decodeInterpolated(photo *image.YCbCr) (pixel.Image, error) {
	width, height := photo.Rect.Dx(), photo.Rect.Dy()
	dst, err := pixel.New(pixel.RGBAUnorm8, width, height)
	if err != nil {
		return pixel.Image{}, err
	}
	cb := chromaPlane{photo.Cb, photo.CStride, photo.COffset(width-1, 0) + 1, photo.COffset(0, height-1)/photo.CStride + 1}
	cr := chromaPlane{photo.Cr, cb.pitch, cb.width, cb.height}
	interpolate, pitch := interpolators[photo.SubsampleRatio], width+width%2
	strip := yuv.Frame{Layout: yuv.I444, Width: width, Matrix: yuv.BT601, Range: yuv.Full}
	stripCb, stripCr := make([]byte, stripRows*pitch), make([]byte, stripRows*pitch)
	for top := 0; top < height; top += stripRows {
		strip.Height = min(stripRows, height-top)
		for y := range strip.Height {
			interpolate(stripCb[y*pitch:], cb, top+y)
			interpolate(stripCr[y*pitch:], cr, top+y)
		}
		strip.Planes = [3]yuv.Plane{{Pix: photo.Y[top*photo.YStride:], Pitch: photo.YStride}, {Pix: stripCb, Pitch: pitch}, {Pix: stripCr, Pitch: pitch}}
		if err := yuv.Decode(dst.Sub(image.Rect(0, top, width, top+strip.Height)), strip); err != nil {
			return pixel.Image{}, err
		}
	}
	return dst, nil
}

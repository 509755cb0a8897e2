package kernel

import (
	"math"
	"sync"
)

// Every float below 2^−13 is sRGB 0.
const (
	srgbFirst = (127 - 13) << 23
	srgbLast  = 127<<23 - 1
)

var (
	// srgbToLinear holds the float of each code.
	srgbToLinear [256]uint32
	// linearToSRGB has an entry for the upper half of each float from srgbFirst
	// to srgbLast. Adding the lower half leaves the code in the upper half.
	linearToSRGB [(srgbLast-srgbFirst)>>16 + 1]uint32

	srgbOnce sync.Once
)

func srgbDecode(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}

func fillSRGB() {
	for code := range srgbToLinear {
		srgbToLinear[code] = math.Float32bits(float32(srgbDecode(float64(code) / 255)))
		if code == 0 {
			continue
		}
		edge := srgbDecode((float64(code) - 0.5) / 255)
		first := math.Float32bits(float32(edge)) - srgbFirst // float that has this code
		if float64(float32(edge)) < edge {
			first++
		}
		linearToSRGB[first>>16] = uint32(code)<<16 - first&0xffff
	}
	for i := 1; i < len(linearToSRGB); i++ {
		if linearToSRGB[i] == 0 {
			linearToSRGB[i] = (linearToSRGB[i-1] + 0xffff) &^ 0xffff
		}
	}
}

// SRGBTables returns the tables of the two sRGB kernels, for their other forms.
func SRGBTables() (toLinear, fromLinear []uint32) {
	srgbOnce.Do(fillSRGB)
	return srgbToLinear[:], linearToSRGB[:]
}

// SRGBToFloat reads an 8-bit field through the sRGB curve.
func SRGBToFloat(from Field) Op {
	srgbOnce.Do(fillSRGB)
	return srgbFieldToFloat.with(from.reader())
}

// FloatToSRGB writes an 8-bit field through the sRGB curve. NaN gives 0.
func FloatToSRGB(to Place) Op {
	srgbOnce.Do(fillSRGB)
	return floatToSRGBField.with(to.writer())
}

var srgbFieldToFloat = declareUnary("srgbFieldToFloat", 32, 32, func(dst, src []byte, from *FieldReader) {
	for i := range len(dst) / 4 {
		put32(dst, i, srgbToLinear[from.read(src, i)])
	}
})

var floatToSRGBField = declareBinary("floatToSRGBField", 32, 32, 32, func(dst, src, rest []byte, to *FieldWriter) {
	for i := range len(dst) / 4 {
		to.write(dst, rest, i, srgbCode(getFloat(src, i)))
	}
})

func srgbCode(light float32) uint32 {
	x := min(max(math.Float32bits(clamp(light, 0, 1)), srgbFirst), srgbLast) - srgbFirst
	return (linearToSRGB[x>>16] + x&0xffff) >> 16
}

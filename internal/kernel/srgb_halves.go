package kernel

import "math"

// The kernels here go between bytes of sRGB and halves of linear light, four channels
// at a time as they lie interleaved. They give the bits that the kernels of srgb.go would.

// SRGBLanesParams hold a float for each of the four channels. Up to its knee a channel
// follows a line, and beyond it the curve. The line of a linear channel never ends.
type SRGBLanesParams struct{ Knee, Slope Table }

// noKnee lies beyond every code, and beyond all light.
const noKnee = 256

func newSRGBLanes(curved [4]bool, knee, curvedSlope, linearSlope float32) (p SRGBLanesParams) {
	srgbOnce.Do(fillSRGB)
	for i := range curved {
		putFloat(p.Knee[:], i, noKnee)
		putFloat(p.Slope[:], i, linearSlope)
		if curved[i] {
			putFloat(p.Knee[:], i, knee)
			putFloat(p.Slope[:], i, curvedSlope)
		}
	}
	return p
}

func (p *SRGBLanesParams) isCurved(lane int) bool { return getFloat(p.Knee[:], lane&3) != noKnee }

// SRGBToHalves widens unorm8 to halves, through the curve in the channels that are curved.
func SRGBToHalves(curved [4]bool) Op {
	return srgbToHalves.with(newSRGBLanes(curved, 255*0.04045, 1/(255*12.92), 1.0/255))
}

// HalvesToSRGB is the reverse of [SRGBToHalves]. NaN gives 0.
func HalvesToSRGB(curved [4]bool) Op {
	return halvesToSRGB.with(newSRGBLanes(curved, 0.0031308, 255*12.92, 255))
}

var srgbToHalves = declareUnary("srgbToHalves", 64, 32, func(dst, src []byte, p *SRGBLanesParams) {
	for i, code := range src {
		light := srgbToLinear[code]
		if !p.isCurved(i) {
			light = math.Float32bits(float32(code) / 255)
		}
		put16(dst, i, NarrowToHalf(light))
	}
})

var halvesToSRGB = declareUnary("halvesToSRGB", 32, 64, func(dst, src []byte, p *SRGBLanesParams) {
	for i := range dst {
		if light := math.Float32frombits(WidenHalf(get16(src, i))); p.isCurved(i) {
			dst[i] = byte(srgbCode(light))
		} else {
			dst[i] = byte(toUnorm(light, 255))
		}
	}
})

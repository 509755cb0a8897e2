package kernel

import "math"

// channelBlock is the values of one channel in a block of pixels.
type channelBlock [BlockLanes]float32

// portable reads a block of pixels, a channel at a time, and then writes it.
func (r Recoding) portable(c *Call, p *RecodeParams) {
	var block [4]channelBlock
	channels := block[:3+min(p.LastBits, 1)]
	toSize, fromSize := r.To.Bits()/8, r.From.Bits()/8
	for at := 0; at*toSize < len(c.Operand[0]); at += BlockLanes {
		for i := range channels {
			src := c.Operand[1]
			switch r.From {
			case FloatPlanes:
				src = c.Operand[1+i]
			case FloatTriple:
				src = src[4*i:]
			}
			channels[i].read(src[at*fromSize:], r.From, &p.From[i], p.Sort[4*i:])
		}
		switch dst := c.Operand[0][at*toSize:]; r.To {
		case LumaByte, LumaShort:
			writeLuma(dst, r.To, &block)
		case FloatTriple:
			for i := range 3 * BlockLanes {
				putFloat(dst, i, block[i%3][i/3])
			}
		default:
			writeChannels(dst, r.To, channels, p)
		}
	}
}

// read takes sorted, whose first two entries are the channel's bytes in a long pixel.
func (b *channelBlock) read(src []byte, from Storage, r *UnormReader, sorted []byte) {
	short := func(i int) uint16 { return uint16(src[8*i+int(sorted[0])]) | uint16(src[8*i+int(sorted[1])])<<8 }
	switch from {
	case UnormShort:
		for i := range b {
			b[i] = r.read(uint32(get16(src, i)))
		}
	case UnormWord:
		for i := range b {
			b[i] = r.read(get32(src, i) >> (8 * r.Bytes[0] & 31))
		}
	case UnormLong:
		for i := range b {
			b[i] = r.read(uint32(short(i)))
		}
	case HalfLong:
		for i := range b {
			b[i] = math.Float32frombits(WidenHalf(short(i)))
		}
	default:
		stride := from.Bits() / 32
		for i := range b {
			b[i] = getFloat(src, stride*i)
		}
	}
}

func (r *UnormReader) read(word uint32) float32 {
	return float32(int32(word&uint32(r.Mask))) / float32(max(int32(r.Mask), 1))
}

func writeLuma(dst []byte, to Storage, rgb *[4]channelBlock) {
	isByte := to == LumaByte
	for i, y := range &rgb[1] {
		if r, b := rgb[0][i], rgb[2][i]; r != y || b != y {
			y = weighColours(r, y, b)
		}
		if isByte {
			dst[i] = byte(toUnorm(y, math.MaxUint8))
		} else {
			put16(dst, i, uint16(toUnorm(y, math.MaxUint16)))
		}
	}
}

func writeChannels(dst []byte, to Storage, channels []channelBlock, p *RecodeParams) {
	var pixels [BlockLanes]uint64
	size, isHalf := to.Bits()/8, to == HalfLong
	for c := range channels {
		scale, shift := p.To[c].Scale.float(), p.To[c].Shift
		if size == 8 {
			shift = 16 * uint64(c)
		}
		for i, x := range &channels[c] {
			if isHalf {
				pixels[i] |= uint64(NarrowToHalf(math.Float32bits(x))) << (shift & 63)
			} else {
				pixels[i] |= uint64(toUnorm(x, scale)) << (shift & 63)
			}
		}
	}
	const evenBytes = 0x00ff00ff00ff00ff
	fill, swaps := uint64(uint32(p.Fill[0]))|uint64(p.Fill[1])<<32, p.Mix[0] != 0
	for i, x := range &pixels {
		switch {
		case size == 2:
			put16(dst, i, uint16(x|fill))
		case size == 4:
			put32(dst, i, uint32(x|fill))
		case swaps:
			put64(dst, i, x&evenBytes<<8|x>>8&evenBytes|fill)
		default:
			put64(dst, i, x|fill)
		}
	}
}

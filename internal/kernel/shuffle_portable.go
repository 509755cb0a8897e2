package kernel

import (
	"encoding/binary"
	"math/bits"
)

// shuffleGo turns units of in bytes into units of out.
func shuffleGo(dst, src []byte, p *ShuffleParams, out, in int) {
	if in == out && shuffleWords(dst, src, p, in) || 2*in <= out && widenToWords(dst, src, p, in/4) {
		return
	}
	// Indexes of 0x80 and above find zeros.
	var unit [256]byte
	for ; len(dst) > 0; dst, src = dst[out:], src[in:] {
		if len(src) >= 16 {
			*(*[16]byte)(unit[:]) = [16]byte(src)
		} else {
			copy(unit[:], src)
		}
		for w := range out / 4 {
			from := (*[4]byte)(p.Units[0][4*w:])
			word := uint32(unit[from[0]]) | uint32(unit[from[1]])<<8 | uint32(unit[from[2]])<<16 | uint32(unit[from[3]])<<24
			put32(dst, w, word|get32(p.Fill[:], w))
		}
	}
}

// shuffleWords does the three byte swaps eight bytes at a time, because they
// are what a big-endian host runs most. It reports whether p is one of them.
func shuffleWords(to, from []byte, p *ShuffleParams, unit int) bool {
	const (
		swap16 = "\x01\x00\x03\x02\x05\x04\x07\x06\x09\x08\x0b\x0a\x0d\x0c\x0f\x0e"
		swap32 = "\x03\x02\x01\x00\x07\x06\x05\x04\x0b\x0a\x09\x08\x0f\x0e\x0d\x0c"
		swap64 = "\x07\x06\x05\x04\x03\x02\x01\x00\x0f\x0e\x0d\x0c\x0b\x0a\x09\x08"
		even   = 0x00ff00ff00ff00ff
	)
	src := chunksOf[[32]byte](from)
	dst := chunksOf[[32]byte](to)[:len(src)]
	switch table := string(p.Units[0][:unit]); table {
	case swap16:
		swap := func(b []byte) uint64 { x := le.Uint64(b); return x&even<<8 | x>>8&even }
		for i := range src {
			putFour(&dst[i], swap(src[i][:]), swap(src[i][8:]), swap(src[i][16:]), swap(src[i][24:]))
		}
	case swap32:
		swap := func(b []byte) uint64 { return bits.RotateLeft64(binary.BigEndian.Uint64(b), 32) }
		for i := range src {
			putFour(&dst[i], swap(src[i][:]), swap(src[i][8:]), swap(src[i][16:]), swap(src[i][24:]))
		}
	case swap64:
		swap := func(b []byte) uint64 { return binary.BigEndian.Uint64(b) }
		for i := range src {
			putFour(&dst[i], swap(src[i][:]), swap(src[i][8:]), swap(src[i][16:]), swap(src[i][24:]))
		}
	default:
		return false
	}
	return true
}

func putFour(to *[32]byte, a, b, c, d uint64) {
	le.PutUint64(to[:], a)
	le.PutUint64(to[8:], b)
	le.PutUint64(to[16:], c)
	le.PutUint64(to[24:], d)
}

// widenToWords does a shuffle from elements of one or two bytes to four, such as
// gray to rgba or bfloat16 to float32 in either byte order, two elements at a
// time. A product puts a byte in all of its places. It reports whether p is such
// a shuffle.
func widenToWords(dst, src []byte, p *ShuffleParams, size int) bool {
	var places [2]uint64
	for i, from := range p.Units[0] {
		first := p.Units[0][i%4]
		if first < noByte && int(first) >= size || from != first+byte(i/4*size) || p.Fill[i] != p.Fill[i%4] {
			return false
		}
		if first < noByte {
			places[first] |= 1 << (i % 4 * 8)
		}
	}
	const lowBytes = 0xff<<32 | 0xff
	fill := get64(p.Fill[:], 0)
	if size == 1 {
		for i, pair := range chunksOf[[2]byte](src) {
			x := uint64(le.Uint16(pair[:]))
			put64(dst, i, (x|x<<24)&lowBytes*places[0]|fill)
		}
		return true
	}
	for i := range len(src) / 4 {
		x := uint64(get32(src, i))
		x |= x >> 16 << 32
		put64(dst, i, x&lowBytes*places[0]|x>>8&lowBytes*places[1]|fill)
	}
	return true
}

package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Kernels read and write little-endian lanes on every host.

var le = binary.LittleEndian

type lane interface {
	uint8 | uint16 | uint32 | uint64
}

func get16(b []byte, i int) uint16     { return le.Uint16(b[2*i : 2*i+2]) }
func get32(b []byte, i int) uint32     { return le.Uint32(b[4*i : 4*i+4]) }
func get64(b []byte, i int) uint64     { return le.Uint64(b[8*i : 8*i+8]) }
func getFloat(b []byte, i int) float32 { return math.Float32frombits(get32(b, i)) }

func put16(b []byte, i int, x uint16)     { le.PutUint16(b[2*i:2*i+2], x) }
func put32(b []byte, i int, x uint32)     { le.PutUint32(b[4*i:4*i+4], x) }
func put64(b []byte, i int, x uint64)     { le.PutUint64(b[8*i:8*i+8], x) }
func putFloat(b []byte, i int, x float32) { put32(b, i, math.Float32bits(x)) }

func bitsOf[T lane]() int { return bits.Len64(uint64(^T(0))) }

// lanesIn returns how many T fit in b.
func lanesIn[T lane](b []byte) int { return len(b) * 8 / bitsOf[T]() }

func get[T lane](b []byte, i int) T {
	switch uint64(^T(0)) {
	case math.MaxUint8:
		return T(b[i])
	case math.MaxUint16:
		return T(le.Uint16(b[2*i : 2*i+2]))
	case math.MaxUint32:
		return T(le.Uint32(b[4*i : 4*i+4]))
	}
	return T(le.Uint64(b[8*i : 8*i+8]))
}

func put[T lane](b []byte, i int, x T) {
	switch uint64(^T(0)) {
	case math.MaxUint8:
		b[i] = byte(x)
	case math.MaxUint16:
		le.PutUint16(b[2*i:2*i+2], uint16(x))
	case math.MaxUint32:
		le.PutUint32(b[4*i:4*i+4], uint32(x))
	default:
		le.PutUint64(b[8*i:8*i+8], uint64(x))
	}
}

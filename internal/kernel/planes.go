package kernel

import (
	"fmt"
	"slices"
)

// interleaving is how many channels a buffer has, and the bits of their lanes.
type interleaving struct{ ways, laneBits int }

var split, merge = map[interleaving]declared[none]{}, map[interleaving]declared[none]{}

func init() {
	for ways := 2; ways <= 4; ways++ {
		declarePlanes[uint8](ways, 8)
		declarePlanes[uint16](ways, 16)
		declarePlanes[uint32](ways, 32)
	}
}

func declarePlanes[T lane](ways, bits int) {
	key, planes, interleaved := interleaving{ways, bits}, slices.Repeat([]int{bits}, ways), []int{ways * bits}
	split[key] = declare(fmt.Sprintf("split%dx%d", ways, bits), planes, interleaved, func(c *Call, _ *none) { splitGo[T](c.Operand[:ways], c.Operand[ways]) })
	merge[key] = declare(fmt.Sprintf("merge%dx%d", ways, bits), interleaved, planes, func(c *Call, _ *none) { mergeGo[T](c.Operand[0], c.Operand[1:1+ways]) })
}

// Split deals lanes of 8, 16 or 32 bits to 2 to 4 planes.
func Split(ways, laneBits int) Op { return split[interleaving{ways, laneBits}].with(none{}) }

// Merge interleaves the lanes, of 8, 16 or 32 bits, of 2 to 4 planes.
func Merge(ways, laneBits int) Op { return merge[interleaving{ways, laneBits}].with(none{}) }

func splitGo[T lane](planes [][]byte, src []byte) {
	for way, plane := range planes {
		for i := range lanesIn[T](plane) {
			put(plane, i, get[T](src, i*len(planes)+way))
		}
	}
}

func mergeGo[T lane](dst []byte, planes [][]byte) {
	for way, plane := range planes {
		for i := range lanesIn[T](plane) {
			put(dst, i*len(planes)+way, get[T](plane, i))
		}
	}
}

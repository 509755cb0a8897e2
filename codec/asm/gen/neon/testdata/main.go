// This program runs the kernels that the test generates beside it, and prints a
// checksum of each one's output.
package main

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
)

type call struct {
	Operand [6][]byte
	Stream  bool

	InputAhead, OutputAhead int
}

type params struct{ Shift uint64 }

type kernel struct {
	name string
	run  func(*call, *params) uint32
}

const size = 3 << 16

var edges = []uint32{
	0, 0, 1, 0x7fff7fff, 0x80008000, 0x80000000, 0xffffffff, 0x3f800000, 0x40200000, 0xbf000000,
	0x7f800000, 0x7f800001, 0xffc00001, 0x7ff00000, 0x7ff80000, 0x3ff00000,
}

func main() {
	var c call
	random := rand.New(rand.NewPCG(1, 1))
	for i := range c.Operand {
		for range size / 4 {
			word := random.Uint32()
			if word%3 == 0 {
				word = edges[random.IntN(len(edges))]
			}
			c.Operand[i] = binary.LittleEndian.AppendUint32(c.Operand[i], word)
		}
	}
	for _, k := range kernels {
		k.run(&c, &params{Shift: 3})
		fmt.Printf("%s %08x\n", k.name, crc32.ChecksumIEEE(c.Operand[0]))
	}
}

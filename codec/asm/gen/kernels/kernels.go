// Package kernels holds the vector form of every kernel. The portable form of
// each, in package asm, has the same name and defines its result.
package kernels

import (
	"slices"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// The operands of a kernel with one output.
const (
	dst = iota
	src
	second
	third
)

// All returns every kernel.
func All() []vector.Kernel {
	return slices.Concat(moves(), floats(), float8s(), scales(), integers(), scans(), fields(), unorms(), colours(), colourBytes(), yuvs(), tensors())
}

func kernel(name string, laneBits int, body func(*vector.Program)) vector.Kernel {
	return vector.Kernel{Name: name, LaneBits: laneBits, Body: body}
}

func unsigned(bits int) vector.Lane { return vector.Lane{Bits: bits, Kind: vector.Unsigned} }

func signed(bits int) vector.Lane { return vector.Lane{Bits: bits, Kind: vector.Signed} }

// narrow packs the 32-bit lanes of as many vectors as fill one with lanes of
// the given bits, saturated as unsigned, and in order.
func narrow(bits int, next func() vector.Vec) vector.Vec {
	if bits == 16 {
		return next().PackUnsigned(next()).Collect(2)
	}
	return next().PackSigned(next()).PackUnsigned(next().PackSigned(next())).Collect(4)
}

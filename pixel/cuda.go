package pixel

import (
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/internal/words"
)

// CUDADesc has the layout and the values of cudaChannelFormatDesc: the bits of
// four channels, and their kind. It has no channel order, so it stands for R,
// RG or RGBA.
type CUDADesc struct {
	X, Y, Z, W int32
	Kind       CUDAKind
}

// CUDAKind is a value of cudaChannelFormatKind.
type CUDAKind int32

// The kinds of CUDA channel. Half is CUDAFloat with 16 bits. The kinds from 17
// to 30 are block-compressed, and no Format stands for them.
const (
	CUDASigned CUDAKind = iota
	CUDAUnsigned
	CUDAFloat
	CUDANone
	CUDANV12
	CUDAUnorm8X1
	CUDAUnorm8X2
	CUDAUnorm8X4
	CUDAUnorm16X1
	CUDAUnorm16X2
	CUDAUnorm16X4
	CUDASnorm8X1
	CUDASnorm8X2
	CUDASnorm8X4
	CUDASnorm16X1
	CUDASnorm16X2
	CUDASnorm16X4
	CUDAUnorm1010102 CUDAKind = 31
)

var cudaKindNames = [...]string{
	"Signed", "Unsigned", "Float", "None", "NV12",
	"UnsignedNormalized8X1", "UnsignedNormalized8X2", "UnsignedNormalized8X4",
	"UnsignedNormalized16X1", "UnsignedNormalized16X2", "UnsignedNormalized16X4",
	"SignedNormalized8X1", "SignedNormalized8X2", "SignedNormalized8X4",
	"SignedNormalized16X1", "SignedNormalized16X2", "SignedNormalized16X4",
	"UnsignedBlockCompressed1", "UnsignedBlockCompressed1SRGB", "UnsignedBlockCompressed2", "UnsignedBlockCompressed2SRGB",
	"UnsignedBlockCompressed3", "UnsignedBlockCompressed3SRGB", "UnsignedBlockCompressed4", "SignedBlockCompressed4",
	"UnsignedBlockCompressed5", "SignedBlockCompressed5", "UnsignedBlockCompressed6H", "SignedBlockCompressed6H",
	"UnsignedBlockCompressed7", "UnsignedBlockCompressed7SRGB",
	"UnsignedNormalized1010102",
}

// String returns the name in CUDA's header, such as "cudaChannelFormatKindFloat".
func (k CUDAKind) String() string {
	return "cudaChannelFormatKind" + words.Enum(k, "", cudaKindNames[:]...)
}

// String returns the kind and the bits, as in "cudaChannelFormatKindFloat 16/16/0/0".
func (d CUDADesc) String() string {
	return fmt.Sprintf("%s %d/%d/%d/%d", d.Kind, d.X, d.Y, d.Z, d.W)
}

// FromCUDA returns the format that d describes.
func FromCUDA(d CUDADesc) (Format, error) {
	for f := range Formats() {
		if desc, ok := f.CUDA(); ok && desc == d {
			return f, nil
		}
	}
	switch {
	case d.Kind == CUDANV12:
		return 0, fmt.Errorf("%s has two planes: use package pixel/yuv", d.Kind)
	case d.Kind > CUDASnorm16X4 && d.Kind < CUDAUnorm1010102:
		return 0, fmt.Errorf("%s is block-compressed: decompress the image first", d.Kind)
	}
	return 0, fmt.Errorf("%s is not a pixel format: CUDA has 1, 2 or 4 equal channels of a width that suits the kind", d)
}

// CUDA returns the descriptor of f, if it has one. For another order of the
// same channels, such as BGRA, allocate with the descriptor of RGBA.
func (f Format) CUDA() (CUDADesc, bool) {
	l := f.layout()
	if f.Straight() == R10G10B10A2Unorm {
		return CUDADesc{10, 10, 10, 2, CUDAUnorm1010102}, true
	}
	if order, _, _ := strings.Cut(l.Name, "_"); (order != "r" && order != "rg" && order != "rgba") || l.BigEndian {
		return CUDADesc{}, false
	}
	var bits [4]int32
	for i, field := range l.Fields() {
		bits[i] = int32(field.Bits)
	}
	// The normalized kinds run through 1, 2 and 4 channels at 8 bits, then at 16.
	step := CUDAKind(len(l.Fields())/2) + CUDAKind(bits[0]/16*3)
	kinds := [...]CUDAKind{
		Sint: CUDASigned, Uint: CUDAUnsigned, Float: CUDAFloat, Unorm: CUDAUnorm8X1 + step, Snorm: CUDASnorm8X1 + step,
	}
	return CUDADesc{bits[0], bits[1], bits[2], bits[3], kinds[l.Kind]}, true
}

package kernel

import "math"

// The kernels here take whole pixels through floats that never leave the registers.
// Each joins a way to read three or four channels to a way to write them, and gives
// the bits that [FieldToFloat], [Luma] and [FloatToField] would.

// Storage says how the channels of a pixel are stored. It names half of a kernel.
type Storage string

// The kinds of storage.
const (
	UnormShort  Storage = "Unorms16" // unorm fields in 16 bits
	UnormWord   Storage = "Unorms32" // unorm fields in 32 bits
	UnormLong   Storage = "Unorms64" // four unorm16
	HalfLong    Storage = "Halves"   // four halves
	FloatTriple Storage = "Floats"   // three floats
	FloatPlanes Storage = "Planes"   // an input of floats for each channel; only read
	LumaByte    Storage = "Luma8"    // the luma of three channels as unorm8; only written
	LumaShort   Storage = "Luma16"   // the same as unorm16
)

var storageBits = map[Storage]int{UnormShort: 16, UnormWord: 32, UnormLong: 64, HalfLong: 64, FloatTriple: 96, FloatPlanes: 32, LumaByte: 8, LumaShort: 16}

// Bits returns the size of a pixel, or of its part in one plane.
func (s Storage) Bits() int { return storageBits[s] }

// IsUnorm reports whether s holds a field of unorm for each channel.
func (s Storage) IsUnorm() bool { return s == UnormShort || s == UnormWord || s == UnormLong }

// IsLuma reports whether s holds only luma.
func (s Storage) IsLuma() bool { return s == LumaByte || s == LumaShort }

// Pixel is one side of [Recode].
type Pixel struct {
	Storage
	// Channels holds where each channel lies, with no bits for one that is not converted.
	// Unorms have up to 16. Those that are written come in order, from bit 0 up.
	Channels  [4]Field
	BigEndian bool   // for UnormLong
	Fill      uint64 // bits to set in what is written, after its bytes are swapped; not for floats
}

// UnormReader divides a field by its largest code. Vector code adds the field times Reciprocal
// to it, which rounds as the division does, and leaves it too large by a power of two.
type UnormReader struct {
	Bytes      Table // moves the field to the low three bytes of its word
	Mask       Splat
	Reciprocal FloatSplat
	Unit       FloatSplat // undoes that power
	Factor     FloatSplat // Unit times the channel's weight in luma, or its largest code when written
}

// UnormWriter makes a field of a number from 0 to 1.
type UnormWriter struct {
	Scale FloatSplat
	Shift uint64
}

// RecodeParams are for [Recode].
type RecodeParams struct {
	From     [4]UnormReader
	Sort     Table // groups the shorts of two long pixels by channel
	To       [4]UnormWriter
	Mix      Table    // alternates four shorts of one channel with four of the next
	Fill     [2]Splat // of each word of a pixel
	LastBits uint64   // of the fourth channel, which many pixels lack
	// KeepsGray is set for fields of more than nine bits. In narrower ones, the weights
	// of luma move a gray too little to change its code.
	KeepsGray uint64
}

var recode = map[Recoding]declared[RecodeParams]{}

// Recoding is one of the kernels.
type Recoding struct{ To, From Storage }

// Recodings lists the kernels. Pixels of more than a word are written only from shorts and words,
// since the channels of the others can be converted as they lie.
func Recodings() (all []Recoding) {
	for _, from := range []Storage{UnormShort, UnormWord, UnormLong, HalfLong, FloatTriple, FloatPlanes} {
		for _, to := range []Storage{LumaByte, LumaShort, UnormShort, UnormWord, UnormLong, HalfLong, FloatTriple} {
			if to.Bits() < 64 || from == UnormShort || from == UnormWord {
				all = append(all, Recoding{to, from})
			}
		}
	}
	return all
}

// String returns the kernel's name.
func (r Recoding) String() string { return "recode" + string(r.From) + "To" + string(r.To) }

// HasFourth reports whether the kernel can convert a fourth channel.
func (r Recoding) HasFourth() bool {
	return !r.To.IsLuma() && r.To != FloatTriple && r.From != FloatTriple
}

// Inputs returns the bits of a pixel in each input.
func (r Recoding) Inputs() []int {
	switch {
	case r.From != FloatPlanes:
		return []int{r.From.Bits()}
	case r.To.IsLuma():
		return []int{32, 32, 32}
	}
	return []int{32, 32, 32, 32}
}

func init() {
	for _, r := range Recodings() {
		recode[r] = declare(r.String(), []int{r.To.Bits()}, r.Inputs(), r.portable)
	}
}

// Recode converts each channel of from to the same channel of to, or the first three
// to luma. It reports false if no kernel does that.
func Recode(to, from Pixel) (Op, bool) {
	k, ok := recode[Recoding{to.Storage, from.Storage}]
	if from.Storage == FloatTriple {
		var inOrder bool
		to.Channels, inOrder = inOrderOfFloats(to, from)
		ok = ok && inOrder
	}
	p := RecodeParams{Fill: [2]Splat{splat(32, to.Fill), splat(32, to.Fill>>32)}, LastBits: uint64(to.Channels[3].Bits)}
	p.KeepsGray = uint64(bit(from.Channels[1].Bits > 9))
	for i, f := range from.Channels {
		factor := float32(to.Channels[i].Max())
		if to.IsLuma() {
			factor = [4]float32{redWeight, greenWeight, blueWeight}[i]
		}
		p.From[i] = newUnormReader(f, from.Storage, factor)
		for at := range 4 {
			p.Sort[4*i+at] = byte(at/2*8+f.Shift/8+at%2) ^ bit(from.BigEndian)
		}
	}
	for i, f := range to.Channels {
		p.To[i] = UnormWriter{splatFloat(float32(f.Max())), uint64(f.Shift % 32)}
	}
	for at := range p.Mix {
		p.Mix[at] = byte(at/2%2*8+at/4*2+at%2) ^ bit(to.BigEndian)
	}
	return k.with(p), ok
}

// inOrderOfFloats returns the channel of to that each of three floats goes to, since those
// are read as they lie. It reports false if one is needed twice, or luma needs another order.
func inOrderOfFloats(to, from Pixel) (channels [4]Field, ok bool) {
	for i, f := range from.Channels {
		switch float := f.Shift / 32; {
		case f.Bits == 0:
		case channels[float].Bits > 0 || to.IsLuma() && float != i:
			return channels, false
		default:
			channels[float] = to.Channels[i]
		}
	}
	return channels, true
}

func newUnormReader(f Field, storage Storage, factor float32) (r UnormReader) {
	if f.Bits == 0 || !storage.IsUnorm() {
		return r
	}
	switch storage {
	case UnormWord:
		first := f.Shift / 8
		r.Bytes.pickBytes(0, first, min(first+1, 3))
		r.Bytes.pickBytes(1, min(first+2, 3), noByte)
		f.Shift -= 8 * first
	case UnormLong:
		f.Shift = 0
	}
	unit := float32(math.Ldexp(1, -f.Shift-f.Bits))
	r.Mask, r.Reciprocal = splat(32, f.Max()<<f.Shift), splatFloat(float32(1/float64(f.Max())))
	r.Unit, r.Factor = splatFloat(unit), splatFloat(unit*factor)
	return r
}

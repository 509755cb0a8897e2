package asm_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/guard"
)

// pitched is rows in a buffer.
type pitched struct {
	bytes        []byte
	start, pitch int
}

func (p pitched) at(x, y int) int { return p.start + y*p.pitch + x }

// randomRows puts rows of random bytes against one of a region's guard pages, at a
// pitch of either sign.
func randomRows(random *rand.Rand, r guard.Region, width, height int) (p pitched) {
	p.pitch = width + random.IntN(2)*random.IntN(70)
	span := (height-1)*p.pitch + width
	if p.bytes = r.Head(span); random.IntN(2) == 0 {
		p.bytes = r.Tail(span)
	}
	if random.IntN(2) == 0 {
		p.start, p.pitch = span-width, -p.pitch
	}
	for i := range p.bytes {
		p.bytes[i] = byte(random.Uint32())
	}
	return p
}

func transpose(tier asm.Tier, size int, dst, src pitched, rows, columns int) bool {
	var t kernel.Transposer
	t.Set(int(tier), size, dst.bytes, dst.pitch, src.bytes, src.pitch)
	return t.Run(dst.start, src.start, rows, columns)
}

func TestTransposingKernels(t *testing.T) {
	random, dstRegion, srcRegion := rand.New(rand.NewPCG(5, 6)), guard.New(t, 1<<16), guard.New(t, 1<<16)
	for _, tier := range asm.Tiers() {
		for _, size := range kernel.PixelSizes {
			short, long := kernel.BlockSides(size)
			for trial := range 40 {
				rows, columns := (1+random.IntN(5))*short, (1+random.IntN(3))*long
				if trial%4 >= 2 {
					rows, columns = rows+random.IntN(short), columns+random.IntN(long)
				}
				if trial%2 == 1 {
					rows, columns = columns, rows
				}
				dst, src := randomRows(random, dstRegion, rows*size, columns), randomRows(random, srcRegion, columns*size, rows)
				want := bytes.Clone(dst.bytes)
				for y := range rows {
					for x := range columns {
						copy(want[dst.at(y*size, x):][:size], src.bytes[src.at(x*size, y):])
					}
				}
				assert.False(t, transpose(tier, size, dst, src, short-1, columns))
				assert.True(t, transpose(tier, size, dst, src, rows, columns))
				assert.True(t, bytes.Equal(want, dst.bytes), "%d×%d of %d bytes on %v, pitch %d to %d", rows, columns, size, tier, src.pitch, dst.pitch)
			}
		}
	}
}

func TestMirroringKernels(t *testing.T) {
	random, dstRegion, srcRegion := rand.New(rand.NewPCG(9, 10)), guard.New(t, 1<<16), guard.New(t, 1<<16)
	for _, tier := range asm.Tiers() {
		for _, size := range kernel.PixelSizes {
			for trial := range 12 {
				length := (1 + trial/2) * kernel.BlockLanes * size
				dst, src := randomRows(random, dstRegion, length, 1).bytes, randomRows(random, srcRegion, length, 1).bytes
				lanes := slices.Collect(slices.Chunk(src, size))
				slices.Reverse(lanes)
				op, call := kernel.Mirror(size), kernel.Call{Stream: trial%2 == 0 && len(engine.Aligned(dst)) == length, InputAhead: trial % 3}
				call.Operand[0], call.Operand[1] = dst, src
				op.RunAlone(int(tier), &call)
				asm.Fence()
				assert.True(t, bytes.Equal(slices.Concat(lanes...), dst), "%d bytes in lanes of %d on %v", length, size, tier)
			}
		}
	}
}

func TestRowCopier(t *testing.T) {
	random, dstRegion, srcRegion := rand.New(rand.NewPCG(7, 8)), guard.New(t, 1<<16), guard.New(t, 1<<16)
	for _, tier := range asm.Tiers() {
		for range 100 {
			width, height := (1+random.IntN(4))*kernel.LongSide, 1+random.IntN(20)
			dst, src := randomRows(random, dstRegion, width+kernel.LongSide, height), randomRows(random, srcRegion, width+kernel.LongSide, height)
			src.start, src.pitch = 0, max(src.pitch, -src.pitch)
			var s kernel.RowCopier
			stream := random.IntN(2) == 0
			s.Set(int(tier), dst.bytes, dst.pitch, src.bytes, src.pitch, stream)
			want := bytes.Clone(dst.bytes)
			for y := range height {
				skip := 0
				if stream {
					row := dst.bytes[dst.at(0, y):]
					skip = len(row) - len(engine.Aligned(row))
				}
				copy(want[dst.at(skip, y):][:width], src.bytes[src.at(skip, y):])
			}
			s.Ahead(0, random.IntN(1000), random.IntN(100)) // which may pass the guard page
			s.Prefetch()
			s.Run(dst.start, src.bytes, src.pitch, width, height)
			asm.Fence()
			assert.True(t, bytes.Equal(want, dst.bytes), "%d rows of %d bytes on %v, pitch %d to %d", height, width, tier, src.pitch, dst.pitch)
		}
	}
}

func TestRowsOutsideTheirBytesPanic(t *testing.T) {
	whole, short := pitched{make([]byte, 1024), 0, 64}, pitched{make([]byte, 1024)[:1023], 0, 16}
	assert.Panics(t, func() { transpose(asm.Best(), 1, short, whole, 16, 64) })
	assert.Panics(t, func() { transpose(asm.Best(), 1, whole, short, 64, 16) })
}

func TestCopyLong(t *testing.T) {
	const most = 3 << 12
	to, from := guard.New(t, most+1), guard.New(t, most)
	for _, tier := range asm.Tiers() {
		for _, size := range []int{0, 100, 4096, 4097, most} {
			dst, src := to.Tail(size+1), from.Tail(size)
			clear(dst)
			for i := range src {
				src[i] = byte(1 + i%251)
			}
			assert.Equal(t, size, kernel.CopyLong(int(tier), dst[1:], src))
			assert.True(t, dst[0] == 0 && bytes.Equal(src, dst[1:]), "%d bytes on %v", size, tier)
		}
	}
}

package kernels

import (
	"fmt"
	"slices"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// A mirror reads its source from the end. It reverses the lanes within each
// segment by a shuffle, and then the segments. Lanes of 3, 6 or 12 bytes are first
// spread so that none lies in two segments.
func init() {
	for _, size := range kernel.PixelSizes {
		definePlain(fmt.Sprint("mirror", 8*size), func(p *v.Program) {
			p.ReadBackward(src)
			if size%3 != 0 {
				p.Store(dst, reverseLanes(p.Load(src, v.U8), size, 16))
				return
			}
			vectors := p.LoadTwelves(src)
			slices.Reverse(vectors)
			for i := range vectors {
				vectors[i] = reverseLanes(vectors[i], size, 12)
			}
			p.StoreTwelves(dst, vectors)
		})
	}
}

// reverseLanes takes lanes of size bytes, which fill the used bytes of each segment.
func reverseLanes(x v.Vec, size, used int) v.Vec {
	if size < used {
		var order v.Bytes
		for i := range used {
			order[i] = byte(used - size - i/size*size + i%size)
		}
		x = x.Shuffle(order)
	}
	return x.ReverseSegments()
}

package kernel

import "fmt"

// These kernels reverse the order of their lanes. They run alone and not in a
// plan, which would reverse each tile by itself, and never in place.

var mirrors = [...]declared[none]{
	1: declareMirror[[1]byte](), 2: declareMirror[[2]byte](), 3: declareMirror[[3]byte](), 4: declareMirror[[4]byte](),
	6: declareMirror[[6]byte](), 8: declareMirror[[8]byte](), 12: declareMirror[[12]byte](), 16: declareMirror[[16]byte](),
}

// PixelSizes are the bytes of an element that [Mirror] and a [Transposer] take.
var PixelSizes = []int{1, 2, 3, 4, 6, 8, 12, 16}

// Mirror reverses the order of lanes that have the given bytes.
func Mirror(size int) Op { return Op{Kernel: mirrors[size].Kernel} }

func declareMirror[T transposed]() declared[none] {
	var lane T
	return declareUnary(fmt.Sprint("mirror", 8*len(lane)), 8*len(lane), 8*len(lane), func(dst, src []byte, _ *none) {
		from := chunksOf[T](src)
		to := chunksOf[T](dst)[:len(from)]
		for i := range from {
			to[i] = from[len(from)-1-i]
		}
	})
}

package kerneltest

import "github.com/bufcast/bufcast/internal/kernel"

func resizing(all *cases) {
	for size := 1; size <= 4; size *= 2 {
		all.op(kernel.Halve(size), 16*size, 16*size)
	}
	all.op(kernel.LeastBytes(), 8, 8)
}

package tensor_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

// Pixels with their channels together (HWC) become planes of floats (CHW).
func ExampleCopy() {
	pixels := []uint8{1, 10, 100, 2, 20, 200} // 1 row, 2 columns, 3 channels
	planes := make([]float32, len(pixels))
	if err := tensor.Copy(tensor.Of(planes, 3, 1, 2), tensor.Of(pixels, 1, 2, 3).Permute(2, 0, 1)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(planes)
	// Output: [1 2 10 20 100 200]
}

func ExampleCopy_fortranOrder() {
	columns := []float64{1, 4, 2, 5, 3, 6} // a 2×3 matrix, a column at a time
	rows := make([]codec.BFloat16, 6)
	if err := tensor.Copy(tensor.Of(rows, 2, 3), tensor.Of(columns, 3, 2).Permute(1, 0)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows)
	// Output: [1 2 3 4 5 6]
}

func ExampleCopy_strict() {
	src := tensor.Of([]int32{1, 300, 3, 4}, 2, 2).Permute(1, 0)
	err := tensor.Copy(tensor.Of(make([]uint8, 4), 2, 2), src, codec.Strict)
	if rejected, ok := errors.AsType[*codec.RangeError](err); ok {
		fmt.Println(rejected.Index, rejected.Value)
	}
	// Output: 2 300
}

// The third channel of 5.1 audio.
func ExampleArray_Slice() {
	frames := []int16{0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15}
	centre := make([]float32, 2)
	if err := tensor.Copy(tensor.Of(centre, 2, 1), tensor.Of(frames, 2, 6).Slice(1, 2, 3)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(centre)
	// Output: [2 12]
}

// Strides repeat a row, and reverse it.
func ExampleArray() {
	src := tensor.Array{Data: []byte{0, 1, 0, 2, 0, 3}, Format: codec.U16.BigEndian(), Shape: tensor.Shape{2, 3}, Strides: []int64{0, -2}}
	dst := make([]int32, 6)
	if err := tensor.Copy(tensor.Of(dst, 2, 3), src); err != nil {
		log.Fatal(err)
	}
	fmt.Println(dst)
	// Output: [3 2 1 3 2 1]
}

package codec_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"slices"

	"github.com/bufcast/bufcast/codec"
)

func ExampleDecode() {
	stored := []byte{0x80, 0x3f, 0x20, 0xc0} // little-endian bfloat16
	weights := make([]float32, 2)
	if _, err := codec.Decode(weights, stored, codec.BF16); err != nil {
		log.Fatal(err)
	}
	fmt.Println(weights)
	// Output: [1 -2.5]
}

func ExampleAppend() {
	stored, err := codec.Append(nil, []float64{1, 0.1}, codec.F16.BigEndian())
	fmt.Printf("% x %v\n", stored, err)
	// Output: 3c 00 2e 66 <nil>
}

func ExampleCast() {
	small := make([]codec.Float8E4M3FN, 3)
	n, err := codec.Cast(small, []float32{0.3, 17, 500}, codec.Strict)
	fmt.Printf("%v %v\n", small[:n], err)
	// Output: [0.3125 16] element 2 is 500, which e4m3fn cannot hold
}

func ExampleNewReader() {
	c, err := codec.NewConverter(codec.U8, codec.F32.BigEndian())
	if err != nil {
		log.Fatal(err)
	}
	file := bytes.NewReader([]byte{0x42, 0x28, 0, 0, 0x44, 0, 0, 0})
	levels, err := io.ReadAll(codec.NewReader(file, c))
	fmt.Printf("%d %v\n", levels, err)
	// Output: [42 255] <nil>
}

func ExampleConverter_Dequantize() {
	c, err := codec.NewConverter(codec.F32, codec.E4M3FN)
	if err != nil {
		log.Fatal(err)
	}
	matrix := []byte{0x38, 0x40, 0x38, 0x40} // two rows of 1 and 2
	wide := make([]byte, 4*len(matrix))
	if _, err := c.Dequantize(wide, matrix, codec.Scales{Values: []float32{10, 0.5}, Columns: 2, BlockRows: 1}); err != nil {
		log.Fatal(err)
	}
	values := make([]float32, len(matrix))
	_, err = codec.Decode(values, wide, codec.F32)
	fmt.Println(values, err)
	// Output: [10 20 0.5 1] <nil>
}

func ExampleConverter_Quantize() {
	weights, _ := codec.Append(nil, []float32{-7, 0.25, 3.5}, codec.F32)
	largest, err := codec.MaxAbs(weights, codec.F32)
	if err != nil {
		log.Fatal(err)
	}
	c, err := codec.NewConverter(codec.E4M3FN, codec.F32)
	if err != nil {
		log.Fatal(err)
	}
	codes, scale := make([]byte, 3), largest/448
	_, err = c.Quantize(codes, weights, codec.Scales{Values: []float32{scale}})
	fmt.Printf("% x %v %v\n", codes, scale, err)
	// Output: fe 58 76 0.015625 <nil>
}

func ExampleCompare() {
	var values []codec.Float16
	if err := json.Unmarshal([]byte("[1.5, -2, 0.1, -0.5]"), &values); err != nil {
		log.Fatal(err)
	}
	slices.SortFunc(values, codec.Compare)
	fmt.Println(values, codec.Equal(codec.NewFloat16(0), codec.Float16(0x8000)))
	// Output: [-2 -0.5 0.099975586 1.5] true
}

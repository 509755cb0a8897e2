package codec_test

import (
	"bytes"
	"encoding/binary"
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

// Each embedding gets a scale of its own, and its signs make a binary one.
func ExampleConverter_Quantize_embeddings() {
	const dimensions = 4
	embeddings, f32 := []float32{0.5, -0.25, 0.1, 0, -2, 1, 0.3, 4}, codec.FormatOf[float32]()
	scales := codec.Scales{Columns: dimensions, BlockRows: 1}
	for vector := range slices.Chunk(embeddings, dimensions) {
		largest, err := codec.MaxAbs(codec.Bytes(vector), f32)
		if err != nil {
			log.Fatal(err)
		}
		scales.Values = append(scales.Values, largest/127)
	}
	c, err := codec.NewConverter(codec.I8, f32)
	if err != nil {
		log.Fatal(err)
	}
	codes := make([]int8, len(embeddings))
	_, err = c.Quantize(codec.Bytes(codes), codec.Bytes(embeddings), scales)
	fmt.Println(codes, err)

	signs, err := codec.Append(nil, embeddings, codec.Bit)
	fmt.Printf("%08b %v\n", signs, err)
	// Output:
	// [127 -64 25 0 -64 32 10 127] <nil>
	// [10100111] <nil>
}

// A radio gives two bytes for each sample, in which 127.5 means zero.
func ExampleConverter_Dequantize_radio() {
	c, err := codec.NewConverter(codec.FormatOf[complex64]().Part(), codec.U8)
	if err != nil {
		log.Fatal(err)
	}
	samples := make([]complex64, 2)
	_, err = c.Dequantize(codec.Bytes(samples), []byte{255, 0, 0, 255}, codec.Scales{One: codec.Scale{Value: 1 / 127.5, Zero: 127.5}})
	fmt.Println(samples, err)
	// Output: [(1-1i) (-1+1i)] <nil>
}

func ExampleNewDequantizingReader() {
	c, err := codec.NewConverter(codec.F32, codec.I24)
	if err != nil {
		log.Fatal(err)
	}
	pcm := bytes.NewReader([]byte{0, 0, 0x40, 0, 0, 0x80})
	samples := make([]float32, 2)
	err = binary.Read(codec.NewDequantizingReader(pcm, c, codec.Scales{One: codec.Scale{Value: 0x1p-23}}), binary.LittleEndian, samples)
	fmt.Println(samples, err)
	// Output: [0.5 -1] <nil>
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

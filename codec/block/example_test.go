package block_test

import (
	"fmt"
	"log"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
)

func ExampleDecode() {
	// A Q8_0 block is a float16 scale, here 0.5, and 32 int8.
	src := make([]byte, block.Q8_0.Size())
	copy(src, []byte{0x00, 0x38, 1, 2, 0xfd})

	values := make([]float32, block.Q8_0.Elements())
	if _, err := block.Decode(values, src, block.Q8_0); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values[:4])
	// Output: [0.5 1 -1.5 0]
}

func ExampleEncode() {
	weights := make([]float32, 1024)
	for i := range weights {
		weights[i] = float32(i%10) / 10
	}
	format, err := block.ParseFormat("q4_k")
	if err != nil {
		log.Fatal(err)
	}
	blocks := make([]byte, len(weights)/format.Elements()*format.Size())
	if _, err := block.Encode(blocks, weights, format); err != nil {
		log.Fatal(err)
	}
	if _, err := block.Decode(weights, blocks, format); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d bytes of %v: %.1f\n", len(blocks), format, weights[1:5])
	// Output: 576 bytes of Q4_K: [0.1 0.2 0.3 0.4]
}

func ExampleNewDecoder() {
	src := make([]byte, block.Q8_0.Size())
	copy(src, []byte{0x00, 0x78, 1, 2}) // a scale of 32768

	decoder, err := block.NewDecoder(codec.F16, block.Q8_0, codec.Strict)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decoder.Decode(make([]byte, 64), src))
	// Output: 1 element 1 is 65536, which f16 cannot hold
}

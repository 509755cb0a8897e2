package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
)

// Blocks fills b with blocks of random codes, whose scales are of an ordinary size.
func Blocks(b []byte, f block.Format) {
	random := rand.NewChaCha8([32]byte{})
	candidate, values := make([]byte, f.Size()), make([]float32, f.Elements())
	var pattern []byte
	for len(pattern) < 1<<16/f.Elements()*f.Size() {
		must(random.Read(candidate))
		must(block.Decode(values, candidate, f))
		if largest := max(slices.Max(values), -slices.Min(values)); 1e-3 < largest && largest < 100 {
			pattern = append(pattern, candidate...)
		}
	}
	Repeat(b, pattern)
}

// blockBuffers returns the bytes of whole rows of 1024 values, as elements and as blocks.
func blockBuffers(traffic int, element codec.Format, f block.Format) (elementBytes, blockBytes int) {
	const row = 1024
	elementBytes, blockBytes = row*element.Size(), row/f.Elements()*f.Size()
	rows := max(traffic/(elementBytes+blockBytes), 1)
	return rows * elementBytes, rows * blockBytes
}

// Decoding returns the row that decodes blocks.
func Decoding(to codec.Format, from block.Format) Row {
	row := Row{Name: strings.ToLower(fmt.Sprintf("%v>%v", from, to)), Prepare: func(a *Arena, traffic int) Work {
		d := must(block.NewDecoder(to, from))
		dst, src := a.Buffers(blockBuffers(traffic, to, from))
		Blocks(src, from)
		return Work{dst, src, func() error {
			_, err := d.Decode(dst, src)
			return err
		}}
	}}
	// The formats with codebooks have a target beside ggml, and none beside copy.
	if name := from.String(); !strings.HasPrefix(name, "IQ") || strings.HasPrefix(name, "IQ4") {
		row.Memory = 0.8
	}
	return row
}

// Encoding returns the row that quantizes to blocks, with 5 MiB of traffic, since
// arithmetic and not memory limits it. Its targets are beside ggml.
func Encoding(to block.Format, from codec.Format) Row {
	return Row{Name: strings.ToLower(fmt.Sprintf("%v>%v", from, to)), FixedSize: true, Prepare: func(a *Arena, _ int) Work {
		e := must(block.NewEncoder(to, from))
		srcSize, dstSize := blockBuffers(5<<20, from, to)
		dst, src := a.Buffers(dstSize, srcSize)
		Weights(src, from)
		return Work{dst, src, func() error {
			_, err := e.Encode(dst, src)
			return err
		}}
	}}
}

func decodingRows() (rows []Row) {
	for _, f := range block.Formats() {
		rows = append(rows, Decoding(codec.F32, f), Decoding(codec.BF16, f))
	}
	return rows
}

func encodingRows() (rows []Row) {
	for _, f := range block.Formats() {
		if f.CanEncode() {
			rows = append(rows, Encoding(f, codec.F32))
		}
	}
	return rows
}

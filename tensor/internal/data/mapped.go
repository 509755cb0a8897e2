package data

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/tensor"
)

// A read copies codes out of the page cache, and nothing is stored meanwhile. Through a
// mapping, a kernel loads them while its stores are under way, which takes half the time.

// mapping is a whole file in memory. The zero value maps nothing.
type mapping struct {
	file  *File
	bytes []byte
}

// view returns a range of t, if the mapping has it. The bytes are read-only.
func (m mapping) view(t *Stored, from byteRange) (rows byteRows, ok bool) {
	start := t.Offset + from.offset
	if t.File != m.file || start+(from.rows-1)*from.pitch+from.size > int64(len(m.bytes)) {
		return rows, false
	}
	return byteRows{m.bytes[start:], from.pitch}, true
}

// worthMapping holds for a whole packed weight whose values are streamed. New pages cost
// far more than the copy, and a slice reads only what it needs. Only on Linux are page faults
// known to be cheaper than reads.
func (r *Reader) worthMapping() bool {
	return r.Packing != nil && r.stream && r.Strides == nil && r.Data.File.Map != nil && runtime.GOOS == "linux"
}

// errNotMapped says that the weight must be read after all. Reading also finds the cause
// of a fault, such as a file that was cut short or a disk that failed.
var errNotMapped = errors.New("the file cannot be read through a mapping")

// loadMapped is [Load] through a mapping that lasts as long as the call.
func (r *Reader) loadMapped(ctx context.Context, dst []byte) (err error) {
	bytes, unmap, err := r.Data.File.Map()
	if err != nil {
		return errNotMapped
	}
	defer func() { err = errors.Join(err, unmap()) }()
	file := mapping{r.Data.File, bytes}
	if err := r.touch(ctx, file); err != nil {
		return err
	}
	const mostWorkers = 16 // which fill the memory bus, and have a few MiB of buffers each
	cpu := device.CPU{Limit: min(device.CPU{}.Workers(), mostWorkers)}
	return r.loadPieces(ctx, cpu, r.mappedPiece(cpu.Limit), r.to, func(ctx context.Context, s *scratch, b box, watch *underflowWatch) error {
		s.mapped = file
		return catchingFaults(func() error { return r.load(ctx, s, dst, r.to, b, watch) })
	})
}

// touch brings the pages of the codes and their terms into the page table, without which prefetching does
// nothing. Pages that are not cached are thus read in order, however the codes lie.
func (r *Reader) touch(ctx context.Context, m mapping) error {
	const partBytes, bytesOfAFault = 8 << 20, 64 << 10
	var parts [][]byte
	for _, t := range append([]*Stored{r.Data}, r.Sides()...) {
		if t.File == m.file {
			parts = slices.AppendSeq(parts, slices.Chunk(m.bytes[t.Offset:][:t.Size], partBytes))
		}
	}
	return device.CPU{}.Run(ctx, len(parts), func(_ context.Context, _, part int) error {
		return catchingFaults(func() error {
			for pages := range slices.Chunk(parts[part], bytesOfAFault) {
				engine.Touch(&pages[0])
			}
			return nil
		})
	})
}

// mappedPiece returns the extent of the boxes that a mapped weight is loaded in. Those of
// transposed codes have runs of several cache lines both in the file and in the result.
func (r *Reader) mappedPiece(workers int) tensor.Shape {
	const mostElements, piecesForEach = 4 << 20, 4
	switch r.Packing.Layout {
	case WordsDown:
		return tensor.Shape{512, 8192}
	case InterleavedTransposed:
		return tensor.Shape{512, 2048}
	default:
		return tile(r.Shape, nil, min(ceil.Multiple(r.Shape.Elements()/int64(workers*piecesForEach), BlockSize), mostElements))
	}
}

// catchingFaults returns errNotMapped if do touches a page that the system cannot give.
func catchingFaults(do func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		// Only the text tells every fault: QEMU reports no address, so Go's error then has no Addr.
		fault, isRuntime := cause.(runtime.Error)
		switch {
		case isRuntime && strings.Contains(fault.Error(), "invalid memory address"):
			err = errNotMapped
		case cause != nil:
			panic(cause)
		}
	}()
	return do()
}

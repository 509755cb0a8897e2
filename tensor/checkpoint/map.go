package checkpoint

import (
	"io/fs"
	"math"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// Map returns an unquantized weight as its file holds it, without a copy. The
// system reads pages as they are touched. [tensor.View] gives the array a type.
//
// The memory is read-only, and goes with [Checkpoint.Close]. Writing to it, using it
// after that, or cutting the file short ends the program. An archive's checksum is
// not checked.
//
// For a weight that is quantized, compressed or not in a file of the operating
// system, the error wraps errors.ErrUnsupported. [Load] reads those.
func (w Weight) Map() (tensor.Array, error) {
	if err := w.check(); err != nil {
		return tensor.Array{}, err
	}
	p := w.part
	switch {
	case p.Role == scheme.Quantized:
		return tensor.Array{}, p.Errorf("%w", fault.Unsupported("it is quantized (%s), so its bytes are not its values: load it", p.Weight.Scheme))
	case p.File != w.source.file && p.File.Direct == nil:
		return tensor.Array{}, p.Errorf("%w", fault.Unsupported("it is not stored as its elements lie in memory: load it"))
	}
	memory, err := w.input.mapFile(w.source)
	if err != nil {
		return tensor.Array{}, p.Errorf("%w", err)
	}
	size := p.Values().Span() * int64(p.Format.Bits()) / 8
	a := tensor.Array{Data: memory[p.Offset : p.Offset+size : p.Offset+size], Format: p.Format, Shape: append(tensor.Shape{}, p.Shape...)}
	for _, stride := range p.Strides {
		a.Strides = append(a.Strides, stride*int64(p.Format.Size()))
	}
	for _, c := range w.cuts {
		a = a.Slice(c.axis, c.from, c.to)
	}
	if err := a.Validate(); err != nil {
		return tensor.Array{}, p.Errorf("%w", err)
	}
	return a, nil
}

// mapping is a file in memory, until it is closed.
type mapping struct{ mmap.MMap }

func (m *mapping) Close() error { return m.Unmap() }

// mapFile maps each file once and whole, since a process may have only so many mappings.
func (c *Checkpoint) mapFile(s *source) ([]byte, error) {
	s.mapping.Lock()
	defer s.mapping.Unlock()
	err := s.use(func(handle fs.File) (err error) {
		if s.mapped != nil {
			return nil
		}
		if s.mapped, err = s.mapHandle(handle); err == nil {
			c.closeLater(&mapping{s.mapped})
		}
		return err
	})
	return s.mapped, err
}

// mapForAWhile makes a mapping of the caller's own, which closing the checkpoint leaves alone.
func (f *inputFile) mapForAWhile() (bytes []byte, unmap func() error, err error) {
	var mapped mmap.MMap
	err = f.use(func(handle fs.File) (err error) {
		mapped, err = f.mapHandle(handle)
		return err
	})
	return mapped, mapped.Unmap, err
}

func (f *inputFile) mapHandle(handle fs.File) (mmap.MMap, error) {
	file, ok := handle.(*os.File)
	switch {
	case !ok:
		return nil, fault.Unsupported("only a file of the operating system can be mapped: load it")
	case f.size > math.MaxInt:
		return nil, fault.Unsupported("the file is too large to map on this system: load it")
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	mapped, err := mmap.MapRegion(file, int(f.size), mmap.RDONLY, 0, 0)
	if err != nil {
		return nil, fault.Unsupported("the file cannot be mapped (%w): load it", err)
	}
	return mapped, nil
}

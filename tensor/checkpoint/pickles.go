package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/torch"
)

// readPickle reads the header of a PyTorch file.
func (c *Checkpoint) readPickle(s *source, r io.ReaderAt) error {
	h, err := torch.ReadMixedHeader(r, s.size)
	if err != nil {
		return err
	}
	s.kind, s.callables = tensor.PyTorch, h.Callables
	storages := storageFiles{source: s, files: map[*torch.Storage]storageFile{}, unpacked: &spool{}}
	c.closeLater(storages.unpacked)
	for _, t := range h.Tensors {
		storage := storages.of(t.Storage)
		p := &scheme.Part{Stored: data.Stored{
			Name: cmp.Or(t.Name, stemOf(s.name)), Shape: t.Shape, Format: t.Format, Strides: t.Strides,
			File: storage.File, Offset: storage.offset + t.Offset, Size: t.Size(),
		}}
		if t.Conjugate || t.Negative {
			p.File = withSigns(p.File, p.Offset, signBytes(t))
		}
		s.parts, s.isNameless = append(s.parts, p), t.Name == "" && len(h.Tensors) == 1
	}
	for _, other := range h.Others {
		if other.Refusal == nil {
			s.nonTensors = append(s.nonTensors, other)
			continue
		}
		p := &scheme.Part{Stored: data.Stored{Name: other.Name, Opaque: other.Type, File: s.file}}
		p.Refusal = p.Errorf("%w; or %w", other.Refusal, advice.OnlyOthers)
		s.parts = append(s.parts, p)
	}
	return nil
}

// notesOnPickles says what the PyTorch files hold that has no place in the output.
func (p *Plan) notesOnPickles() (notes []string) {
	for _, s := range p.input.sources {
		var names []string
		for _, other := range s.nonTensors {
			names = append(names, fmt.Sprintf("%q (%s)", other.Name, other.Type))
		}
		if len(names) > 0 {
			notes = append(notes, fmt.Sprintf("%s: what is not a tensor is left out: %s", s.display, someOf(names)))
		}
		if len(s.callables) > 0 {
			notes = append(notes, fmt.Sprintf("%s: its pickle names %s, none of which was run", s.display, someOf(s.callables)))
		}
	}
	return notes
}

// storageFiles makes each storage of a PyTorch file readable in any order.
type storageFiles struct {
	source       *source
	files        map[*torch.Storage]storageFile
	unpacked     *spool
	unpackedSize int64
}

type storageFile struct {
	*data.File
	offset int64
}

func (f *storageFiles) of(storage *torch.Storage) storageFile {
	if known, ok := f.files[storage]; ok {
		return known
	}
	file := *f.source.file
	offset, stored := storage.StoredAt()
	if stored {
		checked := storage.Checked(f.source)
		file.Direct, file.Reader = f.source, func(context.Context) (io.ReaderAt, error) { return checked, nil }
	} else {
		offset, f.unpackedSize = f.unpackedSize, f.unpackedSize+storage.Size
		m := &member{open: storage.Open, spool: f.unpacked, offset: offset}
		file = data.File{Name: file.Name, Reader: m.reader, Pace: data.LocalPace}
	}
	f.files[storage] = storageFile{&file, offset}
	return f.files[storage]
}

// signBytes returns an element with just those sign bits set that t's flags flip.
func signBytes(t torch.Tensor) []byte {
	flips := []bool{t.Negative}
	if format := t.Format.LittleEndian(); format == codec.C64 || format == codec.C128 {
		flips = append(flips, t.Negative != t.Conjugate)
	}
	element := make([]byte, t.Format.Size())
	size := len(element) / len(flips)
	top := size - 1
	if t.Format != t.Format.LittleEndian() {
		top = 0
	}
	for component, flip := range flips {
		if flip {
			element[component*size+top] = 0x80
		}
	}
	return element
}

// withSigns returns file with the bits of signs flipped in each element from start on.
func withSigns(file *data.File, start int64, signs []byte) *data.File {
	return &data.File{Name: file.Name, Pace: file.Pace, Reader: func(ctx context.Context) (io.ReaderAt, error) {
		r, err := file.Reader(ctx)
		return readerAtFunc(func(p []byte, offset int64) (int, error) {
			n, err := r.ReadAt(p, offset)
			for i := range p[:n] {
				p[i] ^= signs[(offset-start+int64(i))&int64(len(signs)-1)] // an element's size is a power of two
			}
			return n, err
		}), err
	}}
}

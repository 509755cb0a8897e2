package torch

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/torch/internal/pickle"
)

const (
	// legacyMagic is the opcode LONG1 and PyTorch's magic number, 0x1950a86a20f9469cfc6c.
	legacyMagic   = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
	legacyVersion = 1001
	bufferSize    = 64 << 10
)

// readLegacy reads the form before 1.6: five pickles, and then each storage after its
// number of elements. It is little-endian, whatever machine wrote it.
func readLegacy(r io.ReaderAt, size int64) (*file, error) {
	in := bufio.NewReaderSize(io.NewSectionReader(r, 0, size), bufferSize)
	if !startsLegacy(in) {
		return nil, refusePlainPickle(in)
	}
	const version, content, keys = 1, 3, 4 // after the magic number, and around a description of the machine
	var pickles [5]*pickle.Pickle
	var offset int64
	for i := range pickles {
		p, err := pickle.Read(in)
		if err != nil {
			return nil, err
		}
		pickles[i], offset = p, offset+p.Size
		if i == version && p.Root != pickle.Int(legacyVersion) {
			return nil, fault.Unsupported("the file's version is not %d, the only one that PyTorch has written", legacyVersion)
		}
	}
	f := &file{Pickle: pickles[content]}
	unplaced, err := f.parseStorages()
	if err != nil {
		return nil, err
	}
	for _, item := range items(pickles[keys].Root) {
		key, _ := item.(pickle.String)
		s, ok := unplaced[string(key)]
		if !ok {
			return nil, fault.Damaged("storage %q is listed twice, or has no type: save the file again", key)
		}
		delete(unplaced, s.key)
		if err := s.placeAt(r, size, offset); err != nil {
			return nil, err
		}
		offset = s.offset + s.Size
	}
	if len(unplaced) > 0 {
		return nil, fault.Damaged("the file lacks a storage that its pickle refers to: save it again")
	}
	return f, nil
}

func startsLegacy(in *bufio.Reader) bool {
	const protocol, frame = 2, 9 // bytes; protocols 4 and 5 have a frame
	start, _ := in.Peek(protocol + frame + len(legacyMagic))
	magicAt := func(at int) bool {
		return len(start) >= at+len(legacyMagic) && string(start[at:][:len(legacyMagic)]) == legacyMagic
	}
	return magicAt(protocol) || magicAt(protocol+frame)
}

func (s typedStorage) placeAt(r io.ReaderAt, size, offset int64) error {
	var elements int64
	if err := binary.Read(io.NewSectionReader(r, offset, size-offset), binary.LittleEndian, &elements); err != nil {
		return err
	}
	if elements != s.Size/s.size {
		return fault.Damaged("storage %q has %d elements, and should have %d: download or save the file again", s.key, elements, s.Size/s.size)
	}
	s.offset = offset + 8
	if s.Size > size-s.offset {
		return io.ErrUnexpectedEOF
	}
	s.open = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(r, s.offset, s.Size)), nil }
	return nil
}

// refusePlainPickle says what a pickle holds that torch.save did not write.
func refusePlainPickle(in *bufio.Reader) error {
	const what = "this is a Python pickle that torch.save did not write"
	p, err := pickle.Read(in)
	switch {
	case errors.Is(err, pickle.ErrMalformed), errors.Is(err, pickle.ErrLimit):
		return needsPython("%s (%v)", what, err)
	case err != nil:
		return err
	case len(p.Globals) == 0:
		return needsPython("%s: it holds no tensor, and calls nothing", what)
	}
	return needsPython("%s: it holds no tensor that can be read without running it, and calls %s", what, list(foreignCallables(p)))
}

package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/npy"
)

func (c *Checkpoint) readArchive(s *source) error {
	arrays, others, err := npy.ReadMixedArchive(s, s.size)
	if err != nil {
		return err
	}
	unpacked := &spool{}
	c.closeLater(unpacked)
	var spoolSize int64
	// spooled makes a member of the given size readable at the offset that it returns.
	spooled := func(m *member, size int64) int64 {
		m.spool, m.offset, spoolSize = unpacked, spoolSize, spoolSize+size
		return m.offset
	}
	for i := range arrays {
		array := &arrays[i]
		m := &member{open: array.Open, r: s}
		offset, stored := array.StoredAt()
		file := &data.File{Name: s.display, Reader: m.reader, Pace: s.pace, Direct: s}
		if !stored {
			offset, file.Pace, file.Direct = spooled(m, array.DataSize()), data.LocalPace, nil
		}
		s.parts = append(s.parts, c.arrayPart(array.Name, &array.Header, file, offset))
	}
	s.uncast = map[*scheme.Part]*npy.Other{}
	for i := range others {
		other := &others[i]
		m := &member{open: other.Open}
		p := &scheme.Part{Stored: data.Stored{
			Name: other.Name, Shape: other.Shape, Opaque: other.Descr,
			File: &data.File{Name: s.display, Reader: m.reader, Pace: data.LocalPace}, Offset: spooled(m, other.Size), Size: other.Size,
		}}
		s.parts, s.uncast[p] = append(s.parts, p), other
	}
	return nil
}

// member is an array in an npz archive. Its first use reads it through, to check
// its checksum and, if it is compressed, to put it where it can be read in any order.
type member struct {
	open   func() (io.ReadCloser, error)
	r      io.ReaderAt
	spool  *spool // nil if the array is read where it lies
	offset int64  // in the spool

	mutex sync.Mutex
	ready bool
}

func (m *member) reader(ctx context.Context) (io.ReaderAt, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.ready {
		return m.r, nil
	}
	w := io.Discard
	if m.spool != nil {
		file, err := m.spool.open()
		if err != nil {
			return nil, errUnpack(err)
		}
		m.r, w = file, io.NewOffsetWriter(file, m.offset)
	}
	r, err := m.open()
	if err == nil {
		defer r.Close()
		_, err = io.Copy(w, contextReader{ctx, r})
	}
	if fault.IsOfStorage(err) {
		return nil, err
	}
	if _, isDisk := errors.AsType[*os.PathError](err); isDisk {
		return nil, errUnpack(err)
	}
	if err != nil && ctx.Err() == nil {
		return nil, fault.Damaged("the archive is damaged (%s): download or save it again", err.Error())
	}
	m.ready = err == nil
	return m.r, err
}

func errUnpack(err error) error {
	return fmt.Errorf("cannot unpack the array (%w): set TMPDIR to a folder with room for it", err)
}

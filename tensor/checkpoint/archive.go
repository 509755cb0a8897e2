package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/npy"
)

func (c *Checkpoint) readArchive(s *source, r io.ReaderAt) error {
	arrays, err := npy.ReadArchive(r, s.size)
	if err != nil {
		return err
	}
	unpacked := &spool{}
	c.closers = append(c.closers, unpacked)
	var spoolSize int64
	for i := range arrays {
		m := &member{array: &arrays[i]}
		offset, stored := m.array.StoredAt()
		if stored {
			m.r = r
		} else {
			m.spool, m.offset, offset = unpacked, spoolSize, spoolSize
			spoolSize += m.array.DataSize()
		}
		file := &data.File{Name: c.display(s.name), Reader: m.reader}
		s.parts = append(s.parts, c.arrayPart(m.array.Name, &m.array.Header, file, offset))
	}
	return nil
}

// member is an array in an npz archive. Its first use reads it through, to check
// its checksum and, if it is compressed, to put it where it can be read in any order.
type member struct {
	array  *npy.Array
	r      io.ReaderAt
	spool  *spool // nil if the array is not compressed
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
	r, err := m.array.Open()
	if err == nil {
		defer r.Close()
		_, err = io.Copy(w, contextReader{ctx, r})
	}
	if _, isDisk := errors.AsType[*os.PathError](err); isDisk {
		return nil, errUnpack(err)
	}
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("the archive is damaged (%s): download or save it again", err.Error())
	}
	m.ready = err == nil
	return m.r, err
}

func errUnpack(err error) error {
	return fmt.Errorf("cannot unpack the array (%w): set TMPDIR to a folder with room for it", err)
}

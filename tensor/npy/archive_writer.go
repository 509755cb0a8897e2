package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
	"time"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor"
)

// ArchiveWriter writes an uncompressed npz archive, as numpy.savez does.
type ArchiveWriter struct {
	archive *zip.Writer
	names   map[string]bool
	last    *memberWriter
	closed  bool
}

// NewArchiveWriter starts an archive on w.
func NewArchiveWriter(w io.Writer) *ArchiveWriter {
	return &ArchiveWriter{archive: zip.NewWriter(w), names: map[string]bool{}}
}

// CheckName reports a name that an archive cannot hold, or that would lead out
// of the folder in which someone unzips it.
func CheckName(name string) error {
	// ReadArchive takes these for macOS's additions and for a PyTorch file.
	reserved := strings.HasPrefix(name, "__MACOSX/") || strings.HasSuffix(name, "data.pkl")
	if reserved || !fs.ValidPath(name+".npy") || strings.ContainsAny(name, "\\\x00") || len(name+".npy") > math.MaxUint16 {
		return fmt.Errorf("npz cannot hold an array named %q: write safetensors", name)
	}
	return nil
}

// Create adds a row-major array and returns the writer for its data, which is
// valid until the next Create or Close. The data must fill the shape exactly:
// too much is an error from Write, and either fault fails every later Create
// and Close. No two arrays may have one name.
func (w *ArchiveWriter) Create(name string, f codec.Format, shape tensor.Shape) (io.Writer, error) {
	header, err := AppendHeader(nil, f, shape)
	if err != nil {
		return nil, err
	}
	return w.add(name, header, shape.Elements()*int64(f.Size()))
}

// CreateOther is like [ArchiveWriter.Create] for an array of another archive. Its
// writer takes what [Other.Open] gives.
func (w *ArchiveWriter) CreateOther(o *Other) (io.Writer, error) { return w.add(o.Name, nil, o.Size) }

// add starts a member with header, and returns the writer for the size bytes that follow.
func (w *ArchiveWriter) add(name string, header []byte, size int64) (io.Writer, error) {
	if err := w.checkComplete(); err != nil {
		return nil, err
	}
	if err := CheckName(name); err != nil {
		return nil, err
	}
	switch {
	case w.names[name]:
		return nil, fmt.Errorf("two arrays are named %q", name)
	case len(w.names) == MaxArrays:
		return nil, fmt.Errorf("the archive would pass the limit of %d arrays", MaxArrays)
	}
	// A fixed date makes the same arrays give the same bytes.
	member, err := w.archive.CreateHeader(&zip.FileHeader{
		Name: name + ".npy", Method: zip.Store, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC),
	})
	if err != nil {
		return nil, err
	}
	w.names[name], w.last = true, &memberWriter{w: member, name: name, size: size}
	_, w.last.err = member.Write(header)
	return w.last, w.last.err
}

// checkComplete reports why nothing can follow what has been written.
func (w *ArchiveWriter) checkComplete() error {
	switch m := w.last; {
	case w.closed:
		return errors.New("the archive is closed")
	case m == nil:
		return nil
	case m.err == nil && m.written < m.size:
		return m.errLength(m.written)
	default:
		return m.err
	}
}

// Close ends the archive. It does not close the underlying writer. If an array
// had too much or too little data, the archive is left without its directory,
// so that no reader takes it for whole.
func (w *ArchiveWriter) Close() error {
	if err := w.checkComplete(); err != nil {
		return err
	}
	w.closed = true
	return w.archive.Close()
}

// memberWriter holds an array's data to the size that its header states.
type memberWriter struct {
	w             io.Writer
	name          string
	size, written int64
	err           error
}

func (m *memberWriter) Write(p []byte) (n int, err error) {
	if given := m.written + int64(len(p)); m.err == nil && given > m.size {
		m.err = m.errLength(given)
	}
	if m.err == nil {
		n, m.err = m.w.Write(p)
		m.written += int64(n)
	}
	return n, m.err
}

func (m *memberWriter) errLength(given int64) error {
	return fmt.Errorf("array %q was given %s, but its type and shape take %d", m.name, words.Count(given, "byte"), m.size)
}

// ArchiveSize returns the size of an archive of arrays that have the given
// names and, with their headers, the given total size. Past 4 GiB, zip64 adds a
// few dozen bytes for each array.
func ArchiveSize(names []string, total int64) int64 {
	const local, descriptor, central, date, end = 30, 16, 46, 9, 22
	for _, name := range names {
		total += local + descriptor + central + 2*int64(date+len(name+".npy"))
	}
	return total + end
}

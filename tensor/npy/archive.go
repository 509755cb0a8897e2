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
	"github.com/bufcast/bufcast/tensor"
)

// MaxArrays limits the arrays in an archive.
const MaxArrays = 1_000_000

// deflateRatio is the most that the deflate format can expand its input.
const deflateRatio = 1032

// Array is one array of an npz archive.
type Array struct {
	Name string // without ".npy"
	Header
	file *zip.File
}

// ReadArchive reads the headers in an npz archive, stored or deflated.
func ReadArchive(r io.ReaderAt, size int64) ([]Array, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are never used as paths
		return nil, fmt.Errorf("the archive is truncated or damaged (%w): download or save it again", err)
	}
	if len(archive.File) > MaxArrays {
		return nil, fmt.Errorf("the archive holds more than the limit of %d arrays", MaxArrays)
	}
	var arrays []Array
	seen := map[string]bool{}
	unclaimed := uint64(size)
	for _, file := range archive.File {
		name := strings.TrimSuffix(file.Name, ".npy")
		switch {
		case strings.HasSuffix(name, "/") && file.UncompressedSize64 == 0, strings.HasPrefix(name, "__MACOSX/"):
			continue
		case strings.HasSuffix(name, "data.pkl"):
			return nil, tensor.ErrPickle
		case seen[name]:
			return nil, fmt.Errorf("two arrays are named %q", name)
		case file.CompressedSize64 > unclaimed, file.UncompressedSize64/deflateRatio > file.CompressedSize64,
			file.Method == zip.Store && file.UncompressedSize64 != file.CompressedSize64:
			return nil, fmt.Errorf("array %q claims more bytes than the archive can hold: the file is damaged", name)
		}
		seen[name], unclaimed = true, unclaimed-file.CompressedSize64
		header, err := readMember(file)
		if err != nil {
			return nil, fmt.Errorf("array %q: %w", name, err)
		}
		arrays = append(arrays, Array{name, *header, file})
	}
	return arrays, nil
}

func readMember(file *zip.File) (*Header, error) {
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return ReadHeader(r, int64(file.UncompressedSize64))
}

// Open returns a reader of the array's data. Its last Read fails if the
// archive's checksum does not match.
func (a *Array) Open() (io.ReadCloser, error) {
	r, err := a.file.Open()
	if err != nil {
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, r, a.Offset); err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

// StoredAt returns where the data lies in the archive, unless it is compressed.
func (a *Array) StoredAt() (offset int64, ok bool) {
	offset, err := a.file.DataOffset()
	return offset + a.Offset, err == nil && a.file.Method == zip.Store
}

// ArchiveWriter writes an uncompressed npz archive, as numpy.savez does.
type ArchiveWriter struct{ archive *zip.Writer }

// NewArchiveWriter starts an archive on w.
func NewArchiveWriter(w io.Writer) *ArchiveWriter { return &ArchiveWriter{zip.NewWriter(w)} }

// CheckName reports a name that an archive cannot hold, or that would lead out
// of the folder in which someone unzips it.
func CheckName(name string) error {
	if !fs.ValidPath(name+".npy") || strings.ContainsAny(name, "\\\x00") || len(name+".npy") > math.MaxUint16 {
		return fmt.Errorf("npz cannot hold an array named %q: write safetensors", name)
	}
	return nil
}

// Create adds a row-major array and returns the writer for its data, which is
// valid until the next Create or Close.
func (w *ArchiveWriter) Create(name string, f codec.Format, shape tensor.Shape) (io.Writer, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	header, err := AppendHeader(nil, f, shape)
	if err != nil {
		return nil, err
	}
	// A fixed date makes the same arrays give the same bytes.
	member, err := w.archive.CreateHeader(&zip.FileHeader{
		Name: name + ".npy", Method: zip.Store, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC),
	})
	if err != nil {
		return nil, err
	}
	_, err = member.Write(header)
	return member, err
}

// Close ends the archive. It does not close the underlying writer.
func (w *ArchiveWriter) Close() error { return w.archive.Close() }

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

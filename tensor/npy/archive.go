package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/zipsize"
)

// MaxArrays limits the arrays in an archive.
const MaxArrays = 1_000_000

// Array is one array of an npz archive.
type Array struct {
	Name string // without ".npy"
	Header
	file *zip.File
}

// ReadArchive reads the headers in an npz archive, stored or deflated. All of its
// arrays must hold numbers.
func ReadArchive(r io.ReaderAt, size int64) ([]Array, error) {
	arrays, others, err := ReadMixedArchive(r, size)
	if len(others) > 0 {
		return nil, fmt.Errorf("array %q: %w", others[0].Name, others[0].Reason)
	}
	return arrays, err
}

// ReadMixedArchive is [ReadArchive] for an archive that may hold other arrays too.
func ReadMixedArchive(r io.ReaderAt, size int64) (arrays []Array, others []Other, err error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are never used as paths
		if !errors.Is(err, zip.ErrFormat) {
			return nil, nil, err
		}
		// Its directory comes last, so it is the first thing that a cut file lacks.
		return nil, nil, fault.Incomplete("the archive is truncated or damaged (%w): download or save it again", err)
	}
	if len(archive.File) > MaxArrays {
		return nil, nil, fault.Unsupported("the archive holds more than the limit of %d arrays", MaxArrays)
	}
	seen := map[string]bool{}
	unclaimed := uint64(size)
	for _, file := range archive.File {
		name := strings.TrimSuffix(file.Name, ".npy")
		switch {
		case strings.HasSuffix(name, "/") && file.UncompressedSize64 == 0, strings.HasPrefix(name, "__MACOSX/"):
			continue
		case strings.HasSuffix(name, "data.pkl"):
			return nil, nil, tensor.ErrPickle
		case seen[name]:
			return nil, nil, fmt.Errorf("two arrays are named %q", name)
		case !zipsize.Fits(file, unclaimed):
			return nil, nil, fmt.Errorf("array %q claims more bytes than the archive can hold: the file is damaged", name)
		}
		seen[name], unclaimed = true, unclaimed-file.CompressedSize64
		header, err := readMember(file)
		if other, ok := errors.AsType[*typeError](err); ok {
			others = append(others, Other{name, other.descr, other.shape, int64(file.UncompressedSize64), other.error, file})
			continue
		}
		if err != nil && name == file.Name && !fault.IsOfStorage(err) {
			return nil, nil, fault.Unsupported("the archive holds %q, which is not an npy file", name)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("array %q: %w", name, err)
		}
		arrays = append(arrays, Array{name, *header, file})
	}
	return arrays, others, nil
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

package torch

import (
	"archive/zip"
	"bufio"
	"cmp"
	"compress/flate"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/zipsize"
	"github.com/bufcast/bufcast/tensor/torch/internal/pickle"
)

const zipMagic = "PK\x03\x04"

// archive is the zip form. Its records lie in one folder, whose name does not matter.
type archive struct {
	records map[string]*zip.File
	size    int64
}

func readZip(r io.ReaderAt, size int64) (*file, error) {
	a, err := openArchive(r, size)
	if err != nil {
		return nil, err
	}
	if a.records["constants.pkl"] != nil {
		return nil, needsPython("this is a TorchScript archive, whose pickle belongs to a program: save torch.jit.load(file).state_dict() instead")
	}
	f := &file{}
	if f.bigEndian, err = a.isBigEndian(); err != nil {
		return nil, errArchive(err)
	}
	if f.Pickle, err = readPickleRecord(a.records["data.pkl"]); err != nil {
		return nil, errArchive(err)
	}
	storages, err := f.parseStorages()
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(storages)) {
		if err := a.place(storages[key]); err != nil {
			return nil, errArchive(err)
		}
	}
	return f, nil
}

func openArchive(r io.ReaderAt, size int64) (*archive, error) {
	reader, err := zip.NewReader(r, size)
	switch {
	case errors.Is(err, zip.ErrFormat): // the list of records comes last
		return nil, fault.Incomplete("the archive is truncated (%w): download it again", err)
	case err != nil && !errors.Is(err, zip.ErrInsecurePath): // names are never used as paths
		return nil, errArchive(err)
	}
	a := &archive{records: map[string]*zip.File{}, size: size}
	var folders []string
	for _, record := range reader.File {
		if folder, name, _ := strings.Cut(record.Name, "/"); name == "data.pkl" {
			folders = append(folders, folder+"/")
		}
	}
	if len(folders) != 1 {
		return nil, needsPython("the archive has %d pickles named FOLDER/data.pkl, where torch.save writes one: unpack it", len(folders))
	}
	unclaimed := uint64(size)
	for _, record := range reader.File {
		name, inFolder := strings.CutPrefix(record.Name, folders[0])
		switch {
		case !inFolder:
			continue
		case a.records[name] != nil:
			return nil, fault.Damaged("two records are named %q: save the file again", record.Name)
		case !zipsize.Fits(record, unclaimed):
			return nil, fault.Damaged("record %q claims more bytes than the archive can hold: the file is damaged", record.Name)
		}
		a.records[name], unclaimed = record, unclaimed-record.CompressedSize64
	}
	return a, nil
}

// errArchive classes what goes wrong within an archive whose list of records is whole.
func errArchive(err error) error {
	_, isCorrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case fault.IsOfStorage(err):
	case errors.Is(err, zip.ErrAlgorithm):
		return fault.Unsupported("%w: pack the archive again, with deflate or without compression", err)
	case isCorrupt, errors.Is(err, zip.ErrFormat), errors.Is(err, zip.ErrChecksum), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fault.Damaged("the archive is damaged (%s): download or save it again", err.Error())
	}
	return err
}

// openRecord allows for torch.serialization.set_crc32_options(False), which writes a
// checksum of zero.
func openRecord(record *zip.File) (io.ReadCloser, error) {
	if record.CRC32 != 0 || record.Method != zip.Store {
		return record.Open()
	}
	r, err := record.OpenRaw()
	return io.NopCloser(r), err
}

// isBigEndian takes a file without the record for little-endian, as PyTorch does.
func (a *archive) isBigEndian() (bool, error) {
	record := a.records["byteorder"]
	if record == nil {
		return false, nil
	}
	r, err := openRecord(record)
	if err != nil {
		return false, err
	}
	defer r.Close()
	order, err := io.ReadAll(io.LimitReader(r, 16))
	if err == nil && string(order) != "little" && string(order) != "big" {
		err = fault.Damaged("the byte order %q is neither little nor big: save the file again", order)
	}
	return string(order) == "big", err
}

func readPickleRecord(record *zip.File) (*pickle.Pickle, error) {
	r, err := openRecord(record)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	buffered := bufio.NewReaderSize(io.LimitReader(r, MaxPickleSize+1), bufferSize)
	p, err := pickle.Read(buffered)
	if err == nil {
		_, err = io.Copy(io.Discard, buffered) // the checksum is tested at the end
	}
	return p, err
}

func (a *archive) place(s typedStorage) (err error) {
	record := a.records["data/"+s.key]
	if record == nil {
		return fault.Damaged("the archive lacks storage %q: download or save it again", s.key)
	}
	if record.UncompressedSize64 != uint64(s.Size) {
		return fault.Damaged("storage %q has %d bytes, and should have %d: save the file again", s.key, record.UncompressedSize64, s.Size)
	}
	s.CRC32, s.compressed = record.CRC32, record.Method != zip.Store
	s.open = func() (io.ReadCloser, error) { return openRecord(record) }
	if s.compressed && record.Method != zip.Deflate {
		return zip.ErrAlgorithm
	}
	s.offset, err = record.DataOffset()
	if err != nil || s.offset < 0 || s.offset > a.size-int64(record.CompressedSize64) {
		return cmp.Or(err, zip.ErrFormat)
	}
	return nil
}

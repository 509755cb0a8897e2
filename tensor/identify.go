package tensor

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"

	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// Kind is a file format.
type Kind string

// The file formats.
const (
	Safetensors Kind = "safetensors"
	NPY         Kind = "npy"
	NPZ         Kind = "npz"
	GGUF        Kind = "gguf"
	PyTorch     Kind = "pytorch" // as torch.save writes it; [Identify] gives [ErrPickle] for it
)

// ErrPickle is what [Identify] returns for a PyTorch checkpoint or another Python pickle,
// since its first bytes do not tell whether it can be read. Packages torch and checkpoint
// read those that hold plain tensors, and wrap ErrPickle for the rest.
var ErrPickle = fault.Unsupported("this is a Python pickle, such as a PyTorch .bin, .pt or .ckpt file")

// Identify tells a file's format by its first bytes. For what people often get
// in place of a model, such as a Git LFS pointer, the error says what it is.
func Identify(r io.ReaderAt, size int64) (Kind, error) {
	head := make([]byte, max(min(size, 512), 0))
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), head); err != nil {
		return "", err
	}
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	text := strings.ToLower(strings.TrimLeft(string(head), "\ufeff \t\r\n"))
	switch {
	case len(head) == 0:
		return "", fault.Incomplete("the file is empty: download it again")
	case starts("\x93NUMPY"):
		return NPY, nil
	case starts("GGUF"):
		return GGUF, nil
	case startsSafetensors(head):
		return Safetensors, nil
	case starts("PK\x03\x04") && bytes.Contains(head, []byte("/data.pkl")):
		return "", ErrPickle
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return NPZ, nil
	case len(head) < 9:
		return "", fault.Incomplete("the file is truncated, too short for any header: download it again")
	case starts("\x80\x02"), starts("\x80\x03"), starts("\x80\x04"), starts("\x80\x05"):
		return "", ErrPickle
	case strings.HasPrefix(text, "version https://git-lfs"):
		return "", fault.Incomplete("this is a Git LFS pointer, not the weights: run git lfs pull")
	case strings.HasPrefix(text, "<"):
		return "", fault.Damaged("this is an HTML or XML page, not the weights: check the address and your access, and download it again")
	case strings.HasPrefix(text, "{"):
		return "", fault.Unsupported("this is JSON text, not the weights: name the model's folder or one of its .safetensors files")
	case len(bytes.TrimLeft(head, "\x00")) == 0:
		return "", fault.Incomplete("the file starts with nothing but zeros, as an unfinished download does: download it again")
	case starts("\x1f\x8b"):
		return "", fault.Unsupported("this is a gzip archive: unpack it first")
	case bytes.HasPrefix(head[min(len(head), 257):], []byte("ustar")):
		return "", fault.Unsupported("this is a tar archive: unpack it, or if PyTorch wrote it before 2017, load and save it again there")
	case starts("\x89HDF"):
		return "", fault.Unsupported("this is an HDF5 file, as Keras writes them: get the model as safetensors or PyTorch files")
	case head[8] == '{': // its reader says what is wrong with the length
		return Safetensors, nil
	}
	return "", fault.Unsupported("this is not a safetensors, PyTorch, npy, npz or GGUF file")
}

// startsSafetensors looks for a length and then JSON, since there is no magic
// number. No text file has the zero bytes of a length.
func startsSafetensors(head []byte) bool {
	if len(head) < 9 || binary.LittleEndian.Uint64(head) >= 1<<32 {
		return false
	}
	json := bytes.TrimLeft(head[8:], " \t\r\n")
	return len(json) == 0 || json[0] == '{'
}

package torch

import (
	"io"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/torch/internal/pickle"
)

// Storage is a run of bytes that one or more tensors view.
type Storage struct {
	Size int64
	// CRC32 is the IEEE checksum of the bytes, or zero if the file has none.
	CRC32 uint32

	offset     int64
	compressed bool
	open       func() (io.ReadCloser, error)
}

// StoredAt returns where the bytes lie in the file, unless they are compressed.
// PyTorch never compresses them, but a zip tool may have.
func (s *Storage) StoredAt() (offset int64, ok bool) { return s.offset, !s.compressed }

// Open returns a reader of the bytes. Its last Read fails if they do not match CRC32.
func (s *Storage) Open() (io.ReadCloser, error) { return s.open() }

// elementType is what a storage's class says of its elements.
type elementType struct {
	format codec.Format // zero for the codes of a quantized tensor
	size   int64
}

var storageClasses = map[string]elementType{
	"DoubleStorage": {codec.F64, 8}, "FloatStorage": {codec.F32, 4}, "HalfStorage": {codec.F16, 2}, "BFloat16Storage": {codec.BF16, 2},
	"LongStorage": {codec.I64, 8}, "IntStorage": {codec.I32, 4}, "ShortStorage": {codec.I16, 2}, "CharStorage": {codec.I8, 1},
	"ByteStorage": {codec.U8, 1}, "BoolStorage": {codec.Bool, 1},
	"ComplexDoubleStorage": {codec.C128, 16}, "ComplexFloatStorage": {codec.C64, 8},
	"UntypedStorage": {codec.U8, 1}, "_UntypedStorage": {codec.U8, 1},
	"QInt32Storage": {0, 4}, "QInt8Storage": {0, 1}, "QUInt8Storage": {0, 1}, "QUInt4x2Storage": {0, 1}, "QUInt2x4Storage": {0, 1},
}

func storageClass(name pickle.Global) (elementType, bool) {
	for _, module := range []string{"torch.storage.", "torch.cuda.", "torch."} {
		if class, ok := strings.CutPrefix(string(name), module); ok {
			element, known := storageClasses[class]
			return element, known
		}
	}
	return elementType{}, false
}

// typedStorage is what a persistent ID stands for: a storage, or in old files a part of one.
type typedStorage struct {
	*Storage
	elementType
	key        string
	start, end int64 // bytes
}

// parseStorages reads each ("storage", class, key, device, elements[, view]). It
// returns the storages by key, for the file's reader to place.
func (f *file) parseStorages() (map[string]typedStorage, error) {
	byKey := map[string]typedStorage{}
	f.storages = map[*pickle.Reference]typedStorage{}
	for _, reference := range f.References {
		if moduleClass(reference) != nil {
			continue
		}
		s, err := parseStorage(items(reference.ID))
		if err != nil {
			return nil, err
		}
		if _, ok := byKey[s.key]; !ok {
			byKey[s.key] = s
		}
		first := byKey[s.key]
		if first.Size != s.Size || first.elementType != s.elementType && s.Size > 0 {
			return nil, fault.Damaged("storage %q has two types or sizes: save the file again", s.key)
		}
		s.Storage = first.Storage
		f.storages[reference] = s
	}
	return byKey, nil
}

func parseStorage(id []pickle.Value) (s typedStorage, err error) {
	if len(id) < 5 || id[0] != pickle.String("storage") {
		return s, needsPython("the pickle refers to data outside it in a way that torch.save does not")
	}
	class, _ := id[1].(pickle.Global)
	var known bool
	s.elementType, known = storageClass(class)
	if !known {
		return s, errDepends(id[1].Type())
	}
	key, hasKey := id[2].(pickle.String)
	elements, hasCount := count(id[4])
	if !hasKey || !hasCount {
		return s, fault.Damaged("a storage has no key or no size: save the file again")
	}
	s.key, s.Storage, s.end = string(key), &Storage{Size: elements * s.size}, elements*s.size
	if len(id) == 5 || id[5] == (pickle.None{}) {
		return s, nil
	}
	if view := items(id[5]); len(view) == 3 { // its own key, its offset and its size
		offset, hasOffset := count(view[1])
		length, hasLength := count(view[2])
		if hasOffset && hasLength && offset+length <= elements {
			s.start, s.end = offset*s.size, (offset+length)*s.size
			return s, nil
		}
	}
	return s, fault.Damaged("a view lies outside storage %q: save the file again", s.key)
}

// moduleClass returns the class in ("module", class, file name, source), by which the
// form before 1.6 refers to an nn.Module. For any other value it returns nil.
func moduleClass(v pickle.Value) pickle.Value {
	if reference, ok := v.(*pickle.Reference); ok {
		if id := items(reference.ID); len(id) > 1 && id[0] == pickle.String("module") {
			return id[1]
		}
	}
	return nil
}

// items returns those of a tuple or list, and nil for any other value.
func items(v pickle.Value) []pickle.Value {
	if s, ok := v.(*pickle.Sequence); ok && s.Kind != pickle.Set {
		return s.Items
	}
	return nil
}

// count takes a number of elements, small enough to add and to turn into bytes.
func count(v pickle.Value) (int64, bool) {
	n, ok := v.(pickle.Int)
	return int64(n), ok && 0 <= n && n <= tensor.MaxElements
}

package npy

import (
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// unsupportedType is the fault of a type that numpy has and codec lacks.
type unsupportedType struct{ error }

var errStructured = unsupportedType{fault.Unsupported("structured arrays are not supported: save each field as an array of its own")}

var unsupportedKinds = map[byte]string{
	'O': "object arrays, which are pickles,", 'U': "string arrays", 'S': "string arrays", 'a': "string arrays",
	'M': "datetime arrays", 'm': "timedelta arrays",
}

func (h *Header) setDescr(descr string) error {
	h.Descr = descr
	code := strings.TrimLeft(descr, "<>|=")
	order := strings.TrimSuffix(descr, code)
	switch {
	case code == "" || len(order) > 1:
		return fmt.Errorf("the type %q is not one of numpy's: the file is damaged", descr)
	case code == "V1", code == "V2":
		h.ItemSize = int(code[1] - '0')
		return nil
	case code == "f1": // ml_dtypes gives only e5m2 the kind of a float
		h.Format, h.ItemSize = codec.E5M2, 1
		return nil
	case unsupportedKinds[code[0]] != "":
		return unsupportedType{fault.Unsupported("%s are not supported (type %q): save the numbers alone", unsupportedKinds[code[0]], descr)}
	}
	f, err := codec.ParseFormat("<" + code)
	if err != nil || code != strings.ToLower(code) {
		return unsupportedType{fault.Unsupported("the type %q is not supported: save the array as float64 or a narrower type", descr)}
	}
	if order == ">" {
		f = f.BigEndian()
	} else if order != "<" && f.Size() > 1 {
		return fmt.Errorf("the type %q does not state its byte order: save the array again with numpy.save", descr)
	}
	h.Format, h.ItemSize = f, f.Size()
	return nil
}

var kinds = map[codec.Format]string{
	codec.F64: "f", codec.F32: "f", codec.F16: "f", codec.C64: "c", codec.C128: "c", codec.Bool: "b",
	codec.I8: "i", codec.I16: "i", codec.I32: "i", codec.I64: "i",
	codec.U8: "u", codec.U16: "u", codec.U32: "u", codec.U64: "u",
}

func descrOf(f codec.Format) (string, error) {
	kind, typed := kinds[f.LittleEndian()]
	switch {
	case !typed && !f.IsFloat():
		return "", fmt.Errorf("npy has no type for %v: convert to a wider integer", f)
	case f.Size() == 0, !typed && f.IsBigEndian():
		return "", fmt.Errorf("npy has no type for %v: write safetensors", f)
	case !typed:
		// Also for e5m2: numpy cannot load the "<f1" that ml_dtypes writes.
		return fmt.Sprintf("<V%d", f.Size()), nil
	case f.Size() == 1:
		return "|" + kind + "1", nil
	case f.IsBigEndian():
		return fmt.Sprintf(">%s%d", kind, f.Size()), nil
	}
	return fmt.Sprintf("<%s%d", kind, f.Size()), nil
}

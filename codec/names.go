package codec

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
)

// Formats yields every format once, little-endian.
func Formats() iter.Seq[Format] {
	return func(yield func(Format) bool) {
		for f := F64; f < formatEnd; f++ {
			if !yield(f) {
				return
			}
		}
	}
}

// otherNames holds the spellings of PyTorch, ml_dtypes, safetensors, ONNX and ffmpeg.
var otherNames = [formatEnd]string{
	F64: "float64 double fp64 dbl", F32: "float32 float fp32 flt", F16: "float16 half fp16", BF16: "bfloat16",
	E4M3FN: "float8_e4m3fn f8_e4m3 float8e4m3fn", E4M3FNUZ: "float8_e4m3fnuz f8_e4m3fnuz float8e4m3fnuz",
	E5M2: "float8_e5m2 f8_e5m2 float8e5m2", E5M2FNUZ: "float8_e5m2fnuz f8_e5m2fnuz float8e5m2fnuz",
	I4: "int4", I8: "int8 s8", I16: "int16 short s16", I24: "int24 s24", I32: "int32 int s32", I64: "int64 long s64",
	U4: "uint4", U8: "uint8", U16: "uint16", U24: "uint24", U32: "uint32", U64: "uint64",
	C64: "complex64 cfloat", C128: "complex128 cdouble",
	E8M0: "float8_e8m0fnu f8_e8m0 float8e8m0", E2M1: "float4_e2m1fn float4_e2m1fn_x2 float4e2m1",
}

// numpyCodes count bytes where our names count bits, so they need an order sign.
var numpyCodes = map[string]Format{
	"f8": F64, "f4": F32, "f2": F16, "i1": I8, "i2": I16, "i4": I32, "i8": I64,
	"u1": U8, "u2": U16, "u4": U32, "u8": U64, "b1": Bool, "?": Bool, "c8": C64, "c16": C128,
}

var ambiguousNames = map[string]string{
	"fp8":    "e4m3fn, e4m3fnuz, e5m2 or e5m2fnuz",
	"float8": "e4m3fn, e4m3fnuz, e5m2 or e5m2fnuz",
	"f8":     "e4m3fn, e4m3fnuz, e5m2, e5m2fnuz or f64",
	"e4m3":   "e4m3fn or e4m3fnuz",
	"f4":     "e2m1 or f32",
	"byte":   "i8, as numpy means it, or u8",
	"i1":     "bit or i8",
	"u1":     "bit or u8",
	// PyTorch gives each of these a whole byte.
	"torch.int4":  "i8, or i4 if two share a byte",
	"torch.uint4": "u8, or u4 if two share a byte",
}

// ParseFormat returns the format with the given name, in any case. It takes
// the names that [Format.String] gives, those of PyTorch ("half",
// "torch.float8_e4m3fn"), safetensors ("F8_E4M3"), ONNX ("FLOAT8E4M3FN") and
// ffmpeg ("s24le"), each with an optional "be" or "le". numpy's count bytes, and
// need their order sign: "<i4" is I32, but "i4" is I4.
func ParseFormat(name string) (Format, error) {
	key := strings.TrimPrefix(strings.ToLower(name), "torch.")
	if choices := cmp.Or(ambiguousNames[strings.ToLower(name)], ambiguousNames[key]); choices != "" {
		return 0, fmt.Errorf("element type %q is ambiguous: choose %s", name, choices)
	}
	if f := parseNumpy(key); f.valid() {
		return f, nil
	}
	if f := named(key); f.valid() {
		return f, nil
	}
	if base, ok := strings.CutSuffix(key, "be"); ok && named(base).valid() {
		return named(base).BigEndian(), nil
	}
	if base, ok := strings.CutSuffix(key, "le"); ok && named(base).valid() {
		return named(base), nil
	}
	var known []string
	for f := range Formats() {
		known = append(known, f.String())
	}
	return 0, fmt.Errorf("unknown element type %q: choose from %s", name, strings.Join(known, ", "))
}

func named(key string) Format {
	for f := range Formats() {
		for name := range strings.FieldsSeq(f.String() + " " + otherNames[f]) {
			if name == key {
				return f
			}
		}
	}
	return 0
}

func parseNumpy(key string) Format {
	if key == "" {
		return 0
	}
	f := numpyCodes[key[1:]]
	switch {
	case key[0] == '<', key[0] == '|' && f.Size() == 1:
		return f
	case key[0] == '>':
		return f.BigEndian()
	case key[0] == '=':
		return f.NativeEndian()
	}
	return 0
}

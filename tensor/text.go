package tensor

import "github.com/bufcast/bufcast/internal/enum"

// ParseKind returns the file format with the given name, in any case.
func ParseKind(name string) (Kind, error) {
	return enum.Parse("file format", name, Safetensors, NPY, NPZ, GGUF, PyTorch)
}

// UnmarshalText reads what [ParseKind] does, and the empty text as the zero value.
func (k *Kind) UnmarshalText(text []byte) error { return enum.Unmarshal(k, text, ParseKind) }

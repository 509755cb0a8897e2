package opencl

import "github.com/bufcast/bufcast/internal/enum"

// ParseKind returns the kind of device with the given name, in any case.
func ParseKind(name string) (Kind, error) {
	return enum.Parse("kind of device", name, DiscreteGPU, IntegratedGPU, CPU, Accelerator)
}

// UnmarshalText reads what [ParseKind] does, and the empty text as the zero value.
func (k *Kind) UnmarshalText(text []byte) error { return enum.Unmarshal(k, text, ParseKind) }

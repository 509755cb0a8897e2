package pixel

import (
	"maps"
	"slices"

	"github.com/bufcast/bufcast/internal/enum"
)

// The enums of other systems marshal as their headers' names. A value that has
// none here marshals as it prints, with its number.

func (t foreignTable[T]) numbers() (all []T) {
	for _, row := range t {
		all = append(all, row.number)
	}
	return all
}

func parseVulkanFormat(name string) (VulkanFormat, error) {
	return enum.ParseOpen("Vulkan format", name, vulkanFormats.numbers()...)
}

// MarshalText returns the name of v.
func (v VulkanFormat) MarshalText() ([]byte, error) { return enum.Marshal(v, parseVulkanFormat) }

// UnmarshalText reads a name in any case, or a number.
func (v *VulkanFormat) UnmarshalText(text []byte) error {
	return enum.UnmarshalInteger(v, text, parseVulkanFormat)
}

// UnmarshalJSON reads a name or a number.
func (v *VulkanFormat) UnmarshalJSON(data []byte) error {
	return enum.UnmarshalJSON(v, data, parseVulkanFormat)
}

func parseDXGIFormat(name string) (DXGIFormat, error) {
	return enum.ParseOpen("DXGI format", name, dxgiFormats.numbers()...)
}

// MarshalText returns the name of d.
func (d DXGIFormat) MarshalText() ([]byte, error) { return enum.Marshal(d, parseDXGIFormat) }

// UnmarshalText reads a name in any case, or a number.
func (d *DXGIFormat) UnmarshalText(text []byte) error {
	return enum.UnmarshalInteger(d, text, parseDXGIFormat)
}

// UnmarshalJSON reads a name or a number.
func (d *DXGIFormat) UnmarshalJSON(data []byte) error {
	return enum.UnmarshalJSON(d, data, parseDXGIFormat)
}

func parseFourCC(name string) (FourCC, error) {
	if name != "" && len(name) <= 4 {
		return fourCC(name), nil
	}
	return enum.ParseOpen("fourcc", name, drmFormats.numbers()...)
}

// MarshalText returns the name of c.
func (c FourCC) MarshalText() ([]byte, error) { return enum.Marshal(c, parseFourCC) }

// UnmarshalText reads up to four characters, whose case counts.
func (c *FourCC) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(c, text, parseFourCC) }

// UnmarshalJSON reads a name or a number.
func (c *FourCC) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(c, data, parseFourCC) }

func parseCLOrder(name string) (CLOrder, error) {
	return enum.ParseOpen("OpenCL channel order", name, slices.Sorted(maps.Keys(clOrders))...)
}

// MarshalText returns the name of o.
func (o CLOrder) MarshalText() ([]byte, error) { return enum.Marshal(o, parseCLOrder) }

// UnmarshalText reads a name in any case, or a number.
func (o *CLOrder) UnmarshalText(text []byte) error {
	return enum.UnmarshalInteger(o, text, parseCLOrder)
}

// UnmarshalJSON reads a name or a number.
func (o *CLOrder) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(o, data, parseCLOrder) }

func parseCLType(name string) (CLType, error) {
	return enum.ParseOpen("OpenCL channel type", name, slices.Sorted(maps.Keys(clTypes))...)
}

// MarshalText returns the name of t.
func (t CLType) MarshalText() ([]byte, error) { return enum.Marshal(t, parseCLType) }

// UnmarshalText reads a name in any case, or a number.
func (t *CLType) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(t, text, parseCLType) }

// UnmarshalJSON reads a name or a number.
func (t *CLType) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(t, data, parseCLType) }

func parseCUDAKind(name string) (CUDAKind, error) {
	var known []CUDAKind
	for k := range cudaKindNames {
		known = append(known, CUDAKind(k))
	}
	return enum.ParseOpen("CUDA channel kind", name, known...)
}

// MarshalText returns the name of k.
func (k CUDAKind) MarshalText() ([]byte, error) { return enum.Marshal(k, parseCUDAKind) }

// UnmarshalText reads a name in any case, or a number.
func (k *CUDAKind) UnmarshalText(text []byte) error {
	return enum.UnmarshalInteger(k, text, parseCUDAKind)
}

// UnmarshalJSON reads a name or a number.
func (k *CUDAKind) UnmarshalJSON(data []byte) error {
	return enum.UnmarshalJSON(k, data, parseCUDAKind)
}

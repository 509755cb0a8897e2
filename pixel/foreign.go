package pixel

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// foreignTable pairs formats with another system's numbers and names.
type foreignTable[T ~uint32] []struct {
	format Format
	number T
	name   string // without the system's own prefix
}

func (t foreignTable[T]) numberOf(f Format) (T, bool) {
	for _, row := range t {
		if row.format == f.Straight() {
			return row.number, true
		}
	}
	return 0, false
}

func (t foreignTable[T]) lookUp(number T) (f Format, name string) {
	for _, row := range t {
		if row.number == number {
			return row.format, row.name
		}
	}
	return 0, ""
}

func (t foreignTable[T]) named(name string) Format {
	for _, row := range t {
		if strings.EqualFold(row.name, name) {
			return row.format
		}
	}
	return 0
}

func (t foreignTable[T]) formatOf(system string, number T) (Format, error) {
	if f, _ := t.lookUp(number); f != 0 {
		return f, nil
	}
	return 0, fmt.Errorf("%s format %v is not one of the supported pixel formats", system, number)
}

func (t foreignTable[T]) nameOf(prefix, typeName string, number T) string {
	if _, name := t.lookUp(number); name != "" {
		return prefix + name
	}
	return fmt.Sprintf("%s(%d)", typeName, uint32(number))
}

// VulkanFormat is a value of VkFormat.
type VulkanFormat uint32

// FromVulkan returns the format with v's layout.
func FromVulkan(v VulkanFormat) (Format, error) { return vulkanFormats.formatOf("Vulkan", v) }

// Vulkan returns the VkFormat with f's layout, if there is one.
func (f Format) Vulkan() (VulkanFormat, bool) { return vulkanFormats.numberOf(f) }

// String returns the name in Vulkan's header, such as "VK_FORMAT_R8_UNORM".
func (v VulkanFormat) String() string { return vulkanFormats.nameOf("VK_FORMAT_", "VkFormat", v) }

// DXGIFormat is a value of DXGI_FORMAT.
type DXGIFormat uint32

// FromDXGI returns the format with d's layout.
func FromDXGI(d DXGIFormat) (Format, error) { return dxgiFormats.formatOf("DXGI", d) }

// DXGI returns the DXGI_FORMAT with f's layout, if there is one.
func (f Format) DXGI() (DXGIFormat, bool) { return dxgiFormats.numberOf(f) }

// String returns the name in DXGI's header, such as "DXGI_FORMAT_R8_UNORM".
func (d DXGIFormat) String() string { return dxgiFormats.nameOf("DXGI_FORMAT_", "DXGI_FORMAT", d) }

// FourCC is a four-character code, with the first character in the low byte.
type FourCC uint32

// fourCC pads a short code with spaces.
func fourCC(code string) FourCC {
	return FourCC(binary.LittleEndian.Uint32([]byte(code + "    ")))
}

// FromDRM returns the format with the layout of a Linux DRM fourcc. The code
// does not say whether alpha is premultiplied, as it is under Wayland.
func FromDRM(c FourCC) (Format, error) { return drmFormats.formatOf("DRM", c) }

// DRM returns the Linux DRM fourcc with f's layout, if there is one.
func (f Format) DRM() (FourCC, bool) { return drmFormats.numberOf(f) }

// String returns the characters, such as "AR24", or else the number.
func (c FourCC) String() string {
	text := strings.TrimRight(string(binary.LittleEndian.AppendUint32(nil, uint32(c))), " ")
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Sprintf("FourCC(%#08x)", uint32(c))
	}
	return text
}

// DRMName returns the name in drm_fourcc.h of f's layout, such as
// "DRM_FORMAT_ARGB8888", if there is one.
func (f Format) DRMName() (string, bool) {
	if c, ok := f.DRM(); ok {
		return drmFormats.nameOf("DRM_FORMAT_", "FourCC", c), true
	}
	return "", false
}

// FFmpeg returns the pix_fmt with f's layout, if there is one. [ParseFormat]
// reads it after "ffmpeg:".
func (f Format) FFmpeg() (string, bool) {
	name, ok := ffmpegNames[f.Straight()]
	return name, ok
}

// Libyuv returns libyuv's name for f's layout, if there is one. [ParseFormat]
// reads it after "libyuv:".
func (f Format) Libyuv() (string, bool) {
	name, ok := libyuvNames[f.Straight()]
	return name, ok
}

package pixel

import (
	"cmp"
	"fmt"
	"strings"
)

// CLFormat has the layout and the values of OpenCL's cl_image_format.
type CLFormat struct {
	Order CLOrder
	Type  CLType
}

// CLOrder is a value of cl_channel_order.
type CLOrder uint32

// CLType is a value of cl_channel_type.
type CLType uint32

// clOrders gives each order's name, and how our formats' names start where
// they are arrays of channels in that order.
var clOrders = map[CLOrder]struct{ name, ours string }{
	0x10b0: {"CL_R", "r"},
	0x10b1: {"CL_A", "a"},
	0x10b2: {"CL_RG", "rg"},
	0x10b3: {"CL_RA", "ra"},
	0x10b4: {name: "CL_RGB"},
	0x10b5: {"CL_RGBA", "rgba"},
	0x10b6: {"CL_BGRA", "bgra"},
	0x10b7: {"CL_ARGB", "argb"},
	0x10b8: {"CL_INTENSITY", "intensity"},
	0x10b9: {"CL_LUMINANCE", "luminance"},
	0x10ba: {name: "CL_Rx"},
	0x10bb: {name: "CL_RGx"},
	0x10bc: {name: "CL_RGBx"},
	0x10bd: {"CL_DEPTH", "depth"},
	0x10be: {name: "CL_DEPTH_STENCIL"},
	0x10bf: {name: "CL_sRGB"},
	0x10c0: {"CL_sRGBx", "srgbx"},
	0x10c1: {"CL_sRGBA", "srgba"},
	0x10c2: {"CL_sBGRA", "sbgra"},
	0x10c3: {"CL_ABGR", "abgr"},
}

// clTypes gives each type's name, and how those formats' names end.
var clTypes = map[CLType]struct{ name, ours string }{
	0x10d0: {"CL_SNORM_INT8", "snorm8"},
	0x10d1: {"CL_SNORM_INT16", "snorm16"},
	0x10d2: {"CL_UNORM_INT8", "unorm8"},
	0x10d3: {"CL_UNORM_INT16", "unorm16"},
	0x10d4: {name: "CL_UNORM_SHORT_565"},
	0x10d5: {name: "CL_UNORM_SHORT_555"},
	0x10d6: {name: "CL_UNORM_INT_101010"},
	0x10d7: {"CL_SIGNED_INT8", "sint8"},
	0x10d8: {"CL_SIGNED_INT16", "sint16"},
	0x10d9: {"CL_SIGNED_INT32", "sint32"},
	0x10da: {"CL_UNSIGNED_INT8", "uint8"},
	0x10db: {"CL_UNSIGNED_INT16", "uint16"},
	0x10dc: {"CL_UNSIGNED_INT32", "uint32"},
	0x10dd: {"CL_HALF_FLOAT", "float16"},
	0x10de: {"CL_FLOAT", "float32"},
	0x10df: {name: "CL_UNORM_INT24"},
	0x10e0: {name: "CL_UNORM_INT_101010_2"},
	0x10e5: {name: "CL_UNORM_INT_2_101010_EXT"},
}

// clPacked lists the pairs that are not plain arrays. OpenCL gives back a
// format's first entry, unless the format is an array.
var clPacked = []struct {
	format Format
	pair   string
}{
	{B5G6R5Unorm, "CL_RGB/CL_UNORM_SHORT_565"},
	{B5G6R5Unorm, "CL_RGBx/CL_UNORM_SHORT_565"},
	{B5G5R5X1Unorm, "CL_RGB/CL_UNORM_SHORT_555"},
	{B5G5R5X1Unorm, "CL_RGBx/CL_UNORM_SHORT_555"},
	{B10G10R10X2Unorm, "CL_RGB/CL_UNORM_INT_101010"},
	{B10G10R10X2Unorm, "CL_RGBx/CL_UNORM_INT_101010"},
	{R10G10B10X2Unorm, "CL_RGBA/CL_UNORM_INT_101010"}, // AMD's, for GL and Direct3D interop
	{A2B10G10R10Unorm, "CL_RGBA/CL_UNORM_INT_101010_2"},
	{R10G10B10A2Unorm, "CL_ABGR/CL_UNORM_INT_2_101010_EXT"},
	{D24S8Unorm, "CL_DEPTH_STENCIL/CL_UNORM_INT24"},
	{D32S8X24Float, "CL_DEPTH_STENCIL/CL_FLOAT"},
	{SRGBXUnorm8, "CL_sRGB/CL_UNORM_INT8"},
}

// FromOpenCL returns the format with c's layout. CL_sRGB gives the four bytes
// of [SRGBXUnorm8], as in AMD's ROCm. On a device that stores three, use
// [SRGBUnorm8].
func FromOpenCL(c CLFormat) (Format, error) {
	pair := c.String()
	for _, row := range clPacked {
		if row.pair == pair {
			return row.format, nil
		}
	}
	if f := ownNames()[clOrders[c.Order].ours+"_"+clTypes[c.Type].ours]; f != 0 {
		if _, ok := f.OpenCL(); ok {
			return f, nil
		}
	}
	return 0, fmt.Errorf("OpenCL format %s is not one of the supported pixel formats", pair)
}

// OpenCL returns the order and type with f's layout, if there are any.
func (f Format) OpenCL() (CLFormat, bool) {
	f = f.Straight()
	if f == BGRAUnorm16 { // OpenCL allows this order only with 8-bit types
		return CLFormat{}, false
	}
	order, kind, _ := strings.Cut(f.String(), "_")
	if c := (CLFormat{keyOf(clOrders, order), keyOf(clTypes, kind)}); c.Order != 0 && c.Type != 0 {
		return c, true
	}
	for _, row := range clPacked {
		if row.format == f {
			order, kind, _ = strings.Cut(row.pair, "/")
			return CLFormat{keyOf(clOrders, order), keyOf(clTypes, kind)}, true
		}
	}
	return CLFormat{}, false
}

// keyOf finds an order or a type by either of its names.
func keyOf[K ~uint32](table map[K]struct{ name, ours string }, name string) K {
	for key, names := range table {
		if name != "" && (names.name == name || names.ours == name) {
			return key
		}
	}
	return 0
}

// String returns both names, as in "CL_RGBA/CL_UNORM_INT8".
func (c CLFormat) String() string { return c.Order.String() + "/" + c.Type.String() }

// String returns the name in OpenCL's header, such as "CL_RGBA".
func (o CLOrder) String() string {
	return cmp.Or(clOrders[o].name, fmt.Sprintf("cl_channel_order(%#x)", uint32(o)))
}

// String returns the name in OpenCL's header, such as "CL_UNORM_INT8".
func (t CLType) String() string {
	return cmp.Or(clTypes[t].name, fmt.Sprintf("cl_channel_type(%#x)", uint32(t)))
}

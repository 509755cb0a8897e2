package picturefile

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const exifLabel = "Exif\x00\x00"

// readEXIF takes the orientation from the first EXIF block that has one. Viewers
// show a picture whose metadata is damaged as it is stored.
func (f *File) readEXIF(block []byte) {
	const orientationTag = 0x0112
	f.hasEXIF = true
	if field, ok := findField(block, orientationTag); ok && f.Orientation == 0 {
		f.Orientation = field.integer()
	}
}

// field is an entry of a TIFF directory, which is how EXIF and MPF are stored.
type field struct {
	order binary.ByteOrder
	kind  uint16
	count uint32
	value []byte // four bytes: the value if it fits, or else its offset
}

// findField looks for a tag in the first directory.
func findField(tiff []byte, tag uint16) (field, bool) {
	if len(tiff) < 8 {
		return field{}, false
	}
	var order binary.ByteOrder = binary.BigEndian
	if bytes.HasPrefix(tiff, []byte("II")) {
		order = binary.LittleEndian
	}
	directory := section(tiff, order.Uint32(tiff[4:]), uint32(len(tiff)))
	if len(directory) < 2 {
		return field{}, false
	}
	const entrySize = 12
	for entry := range slices.Chunk(section(directory, 2, entrySize*uint32(order.Uint16(directory))), entrySize) {
		if len(entry) == entrySize && order.Uint16(entry) == tag {
			return field{order, order.Uint16(entry[2:]), order.Uint32(entry[4:]), entry[8:]}, true
		}
	}
	return field{}, false
}

// integer reads every integer type, since writers stray from the standard's SHORT.
func (f field) integer() int {
	const unsignedByte, short, long, signedByte, signedShort, signedLong = 1, 3, 4, 6, 8, 9
	switch f.kind {
	case unsignedByte, signedByte:
		return int(f.value[0])
	case short, signedShort:
		return int(f.order.Uint16(f.value))
	case long, signedLong:
		return int(f.order.Uint32(f.value))
	}
	return 0
}

// section returns as much as b holds of size bytes at an offset.
func section(b []byte, offset, size uint32) []byte {
	b = b[min(uint64(offset), uint64(len(b))):]
	return b[:min(uint64(size), uint64(len(b)))]
}

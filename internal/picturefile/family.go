package picturefile

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
)

// family is what a JPEG says of the pictures that make up one photo. Cameras
// append previews, gain maps and depth maps as JPEGs of their own.
type family struct {
	announced int     // pictures that are yet to follow as parts of this one
	sizes     []int64 // in bytes, of those that state one
	confirmed bool    // one of the announced has come
	isPart    bool    // says itself that it belongs to another
}

var (
	containerPicture = regexp.MustCompile(`:Mime(=["']|>)image/`)
	containerLength  = regexp.MustCompile(`:Length(?:=["']|>)(\d+)`)
	gainMap          = regexp.MustCompile(`hdrgm:GainMapMax|apdi:AuxiliaryImageType`)
)

// readFamily takes an APP1 or APP2 segment.
func (f *family) readFamily(segment []byte) {
	if tiff, ok := bytes.CutPrefix(segment, []byte("MPF\x00")); ok {
		f.readMPF(tiff)
	} else if bytes.HasPrefix(segment, []byte("http://ns.adobe.com/x")) {
		// Android lists the parts in XMP, the main picture among them.
		f.announced = max(f.announced, len(containerPicture.FindAllIndex(segment, -1))-1)
		for _, match := range containerLength.FindAllSubmatch(segment, -1) {
			size, _ := strconv.ParseInt(string(match[1]), 10, 64)
			f.sizes = append(f.sizes, size)
		}
		f.isPart = f.isPart || gainMap.Match(segment)
	}
}

// readMPF reads CIPA's Multi-Picture Format, in which the first picture alone has an index.
func (f *family) readMPF(tiff []byte) {
	const indexTag, entrySize = 0xb002, 16
	index, ok := findField(tiff, indexTag)
	if !ok {
		// The index may also be damaged, and then it stands for one more picture.
		f.isPart, f.announced = true, max(f.announced, 1)
		return
	}
	entries := section(tiff, index.order.Uint32(index.value), index.count)
	f.announced = max(f.announced, len(entries)/entrySize-1)
	for entry := range slices.Chunk(section(entries, entrySize, index.count), entrySize) {
		if len(entry) == entrySize {
			f.sizes = append(f.sizes, int64(index.order.Uint32(entry[4:])))
		}
	}
}

// claims reports whether next is a part that f has announced, or says that it is
// one. An editor may strip the parts and keep their list, so a first part as
// large as f must have a listed size too. Pillow misstates the sizes of later ones.
func (f *File) claims(next *File) bool {
	const padding = 64 // that a listed size may include
	listed := slices.ContainsFunc(f.sizes, func(size int64) bool {
		extra := size - int64(len(next.data))
		return extra >= 0 && extra < padding
	})
	if f.announced > 0 && (f.confirmed || listed || next.isPart || next.pixels() < f.pixels()) {
		f.announced, f.confirmed = f.announced-1, true
		return true
	}
	return next.isPart && next.pixels() < f.pixels()
}

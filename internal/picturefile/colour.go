package picturefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"maps"
	"slices"
)

// maxProfileBytes is about what a JPEG can hold. A larger profile counts as damaged.
const maxProfileBytes = 16 << 20

// Colour is what a file says of the meaning of its codes. The zero value says
// nothing, which viewers take for sRGB.
type Colour struct {
	profile []byte            // ICC
	chunks  map[string][]byte // PNG's other statements, by name
}

func (c *Colour) readChunk(name string, body []byte) {
	switch name {
	case "iCCP":
		_, packed, _ := bytes.Cut(body, []byte("\x00\x00")) // the end of a name, and the method
		if r, err := zlib.NewReader(bytes.NewReader(packed)); err == nil && c.profile == nil {
			c.profile, _ = io.ReadAll(io.LimitReader(r, maxProfileBytes))
		}
	case "cHRM", "cICP", "cLLI", "gAMA", "mDCV", "sRGB":
		if c.chunks == nil {
			c.chunks = map[string][]byte{}
		}
		c.chunks[name] = body
	}
}

// Space returns the colour space of the ICC profile: "RGB", "GRAY" or "CMYK".
// It is empty if there is no profile, or a damaged one, which viewers ignore.
func (c Colour) Space() string {
	p := c.profile
	if len(p) < iccHeaderSize || string(p[36:40]) != "acsp" || uint64(binary.BigEndian.Uint32(p)) > uint64(len(p)) {
		return ""
	}
	return string(bytes.TrimSpace(p[16:20]))
}

// HasSRGBCurve reports whether the codes follow sRGB's curve, or one as near to
// it as a gamma of 2.2. The statements count in the order that PNG gives them.
func (c Colour) HasSRGBCurve() bool {
	const unspecified, gamma22, srgb = 2, 4, 13 // transfer functions of H.273
	switch cicp, gama := c.chunks["cICP"], c.chunks["gAMA"]; {
	case len(cicp) == 4 && cicp[1] != unspecified:
		return cicp[1] == srgb || cicp[1] == gamma22
	case c.Space() != "":
		return profileHasSRGBCurve(c.profile, c.Space() == "GRAY")
	case c.chunks["sRGB"] == nil && len(gama) == 4 && binary.BigEndian.Uint32(gama) != 0:
		return nearSRGB(power(100000 / float64(binary.BigEndian.Uint32(gama))))
	}
	return true
}

// EncodePNG writes a PNG that says what c says. A gray picture cannot have an
// RGB profile, nor the reverse, so such a profile is left out.
func (c Colour) EncodePNG(w io.Writer, m image.Image) error {
	space := "RGB"
	switch m.(type) {
	case *image.Gray, *image.Gray16:
		space = "GRAY"
	}
	var chunks []byte
	if c.Space() == space {
		body := bytes.NewBufferString("ICC profile\x00\x00")
		packer := zlib.NewWriter(body)
		_, _ = packer.Write(c.profile) // a buffer takes all
		_ = packer.Close()
		chunks = appendChunk(chunks, "iCCP", body.Bytes())
	}
	for _, name := range slices.Sorted(maps.Keys(c.chunks)) {
		chunks = appendChunk(chunks, name, c.chunks[name])
	}
	const endOfIHDR = len(pngSignature) + 25
	return png.Encode(&inserter{w, endOfIHDR, chunks}, m)
}

func appendChunk(dst []byte, name string, body []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(body)))
	start := len(dst)
	dst = append(append(dst, name...), body...)
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

// inserter adds bytes to a stream, after some of its own.
type inserter struct {
	w     io.Writer
	after int
	extra []byte
}

func (i *inserter) Write(p []byte) (int, error) {
	if i.extra == nil || len(p) < i.after {
		i.after -= min(len(p), i.after)
		return i.w.Write(p)
	}
	joined := slices.Concat(p[:i.after], i.extra, p[i.after:])
	i.extra = nil
	if _, err := i.w.Write(joined); err != nil {
		return 0, err
	}
	return len(p), nil
}

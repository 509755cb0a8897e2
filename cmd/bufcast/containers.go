package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// container is a file format with a header, which raw and pixels must not take
// for data. Its signature is magic and then rest. Together they are long enough
// that samples or pixels do not spell them by chance.
type container struct {
	name   string
	magic  string
	rest   string // a regular expression in which a character is a byte
	wayOut string
}

const (
	useConvert   = "use bufcast convert"
	exportArray  = "export the numbers alone, as numpy's tofile does"
	decodeSound  = "take the samples out first, as in ffmpeg -i IN -f s16le -"
	decodeFrames = "take the frames out first, as in ffmpeg -i IN -f yuv4mpegpipe -strict -1 - | bufcast pixels"
	usePixels    = "read it with bufcast pixels, and leave --from out"
	unpack       = "unpack it first"
)

var containers = []container{
	{"an npy file", "\x93NUMPY", ``, useConvert},
	{"an npz file", "PK\x03\x04", `.\x00.{24}[^\x00]*?\.npy`, useConvert},
	{"a safetensors file", "", `.{4}\x00{4}\s*\{\s*"(__metadata__"|[^"\x00]+"\s*:\s*\{\s*")`, useConvert},
	{"a GGUF file", "GGUF", `[\x01-\x03]\x00\x00\x00|\x00\x00\x00[\x01-\x03]`, "use bufcast info or bufcast swap"},
	{"a PyTorch file", "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", ``, exportArray},
	{"a PyTorch file", "PK\x03\x04", `.{26}[^\x00]*?/data\.pkl`, exportArray},
	{"a FITS file", "SIMPLE  =", ``, exportArray},
	{"an HDF5 file", "\x89HDF\r\n\x1a\n", ``, exportArray},
	{"a NetCDF file", "CDF", `[\x01\x02].{4}\x00\x00\x00\x0a`, exportArray},
	{"a MATLAB file", "MATLAB ", `\d\.\d MAT-file`, exportArray},
	{"a Parquet file", "PAR1\x15", ``, exportArray},
	{"an Arrow file", "ARROW1\x00\x00", ``, exportArray},
	{"an NRRD file", "NRRD000", ``, exportArray},
	{"a NIfTI file", "", `\x5c\x01\x00\x00.{340}n\+1\x00`, exportArray},
	{"a DICOM file", "", `.{128}DICM\x02\x00`, exportArray},

	{"a WAV file", "RIFF", `.{4}WAVE`, decodeSound},
	{"a WAV file", "RIFX", `.{4}WAVE`, decodeSound},
	{"a WAV file", "RF64", `.{4}WAVE`, decodeSound},
	{"a Wave64 file", "riff\x2e\x91\xcf\x11", ``, decodeSound},
	{"an AIFF file", "FORM", `.{4}AIF[FC]`, decodeSound},
	{"an AU file", ".snd\x00\x00", ``, decodeSound},
	{"a CAF file", "caff\x00\x01", ``, decodeSound},
	{"a FLAC file", "fLaC", `[\x00\x80]\x00\x00\x22`, decodeSound},
	{"an Ogg file", "OggS\x00\x02", ``, decodeSound},
	{"an MP3 file", "ID3", `[\x03\x04]\x00.[\x00-\x7f]{4}[A-Z]{3}[A-Z0-9]`, decodeSound},

	{"a PNG file", "\x89PNG\r\n\x1a\n", ``, usePixels},
	{"a JPEG file", "\xff\xd8\xff", `[\xe0-\xef\xfe]..[A-Za-z]{3}|\xdb\x00[\x43\x84\xc5]|\xc0\x00\x11\x08|\xc4\x01\xa2`, usePixels},
	{"a PNM file", "P", `[1-6Ff]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s|7\n(WIDTH|HEIGHT|#)`, decodeFrames},
	{"a GIF file", "GIF8", `[79]a`, decodeFrames},
	{"a BMP file", "BM", `.{4}\x00{4}..\x00\x00[\x0c\x28\x34\x38\x6c\x7c]\x00\x00\x00`, decodeFrames},
	{"a TIFF file", "II*\x00", `..[^\x1a-\x3a]`, decodeFrames}, // unless a like pixel follows
	{"a TIFF file", "MM\x00*", `[\x00-\x1f]...`, decodeFrames},
	{"a WebP file", "RIFF", `.{4}WEBP`, decodeFrames},
	{"an OpenEXR file", "v/1\x01\x02", `.\x00\x00[A-Za-z]`, decodeFrames},
	{"a Radiance file", "#?RADIANCE", ``, decodeFrames},
	{"a QOI file", "qoif\x00\x00", ``, decodeFrames},
	{"a DDS file", "DDS \x7c\x00\x00\x00", ``, decodeFrames},
	{"a KTX file", "\xabKTX ", `\d\d\xbb`, "take the pixels out first, as ktx extract --raw does"},

	{"a y4m stream", "YUV4MPEG2", ``, usePixels},
	{"an MP4, MOV, HEIF or AVIF file", "", `\x00\x00\x00.ftyp`, decodeFrames},
	{"a Matroska or WebM file", "\x1a\x45\xdf\xa3", `.{0,48}(matroska|webm)`, decodeFrames},
	{"an AVI file", "RIFF", `.{4}AVI `, decodeFrames},
	{"an IVF file", "DKIF\x00\x00\x20\x00", ``, decodeFrames},
	{"an FLV file", "FLV\x01", `.\x00\x00\x00\x09`, decodeFrames},
	{"a NUT file", "nut/multimedia", ``, decodeFrames},
	{"an MPEG transport stream", "G\x40", `\x00[\x10-\x1f]\x00\x00\xb0|\x11[\x10-\x1f]\x00\x42\xf0`, decodeFrames},
	{"a multipart stream", "--", `\S+\r\n(?i:content-type): image/`, decodeFrames},
	{"an H.264 stream", "", `\x00\x00\x00\x01\x67[\x42\x4d\x64\x6e\x7a\xf4].{4,60}\x00\x00\x01\x68`, decodeFrames},
	{"an H.265 stream", "", `\x00\x00\x00\x01\x40\x01\x0c.\xff\xff`, decodeFrames},

	{"a zip archive", "PK\x03\x04", `[\x00-\x3f]\x00..[\x00\x08]\x00`, unpack},
	{"a tar archive", "", `.{257}ustar[\x00 ]`, unpack},
	{"a 7z archive", "7z\xbc\xaf\x27\x1c", ``, unpack},
	{"a gzip file", "\x1f\x8b\x08", `[\x00-\x1f].{4}[\x00\x02\x04][\x00\x03\x07\x0a\x0b\x13\xff]`, unpack},
	{"a zstd file", "\x28\xb5\x2f\xfd", ``, unpack},
	{"an xz file", "\xfd7zXZ\x00", ``, unpack},
	{"a bzip2 file", "BZh", `[1-9]1AY&SY`, unpack},
	{"an LZ4 file", "\x04\x22\x4d\x18", `[\x40-\x7d][\x40\x50\x60\x70]`, unpack},
	{"a Git LFS pointer", "version https://git-lfs", ``, "run git lfs pull"},
}

// signatureBytes is as far into a stream as any signature reaches.
const signatureBytes = 512

// containerOf returns the container whose signature starts head, or nil.
func containerOf(head []byte) *container {
	for i, c := range containers {
		if rest, ok := strings.CutPrefix(string(head), c.magic); ok {
			// Regular expressions read UTF-8, and Latin-1 has a character for every byte.
			rest, _ = charmap.ISO8859_1.NewDecoder().String(rest)
			if regexp.MustCompile(`(?s)^(?:` + c.rest + `)`).MatchString(rest) {
				return &containers[i]
			}
		}
	}
	return nil
}

// containerExtensions name files that have a header. Those that pixels reads are in fileKinds.
var containerExtensions = strings.Fields(`.npy .npz .safetensors .gguf .fits .h5 .wav .aiff .flac .ogg .mp3
	.apng .avif .bmp .dds .exr .gif .heic .ktx .ktx2 .pam .pbm .pfm .pgm .pnm .ppm .qoi .tga .tif .tiff .webp
	.avi .mkv .mov .mp4 .webm .gz .bz2 .xz .zst .zip .tar`)

func namesContainer(path string) bool {
	return slices.Contains(containerExtensions, strings.ToLower(filepath.Ext(path)))
}

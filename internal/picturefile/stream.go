package picturefile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"regexp"
)

// ErrFormat is the error of a stream that starts with neither a PNG nor a JPEG.
var ErrFormat = fmt.Errorf("it is not a PNG or JPEG (%w)", image.ErrFormat)

// Stream gives the pictures that follow each other in a file or pipe, as cat and
// ffmpeg's image2pipe write them. It passes over what belongs to a photo: further
// views, maps, a video and a maker's trailer.
type Stream struct {
	r    *bufio.Reader
	last *File

	// What has been passed over since the last picture:
	inTrailer bool   // more than padding and text
	recent    []byte // its last bytes
}

// NewStream returns the pictures of r.
func NewStream(r *bufio.Reader) *Stream { return &Stream{r: r} }

// Next returns the next picture, or io.EOF. It waits for no byte past the picture's end.
func (s *Stream) Next() (*File, error) {
	if s.last == nil {
		return s.first()
	}
	s.inTrailer, s.recent = false, nil
	for {
		kind, err := s.skipToPicture()
		if err != nil {
			return nil, err
		}
		f, err := s.read(kind)
		switch {
		case err != nil && s.inTrailer: // a trailer can spell a signature by chance
		case err != nil:
			return nil, err
		case !s.belongsToLast(f):
			s.last = f
			return f, nil
		}
		s.recent = nil
	}
}

func (s *Stream) first() (f *File, err error) {
	head, err := s.r.Peek(len(pngSignature))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	kind := KindOf(head)
	if kind == "" {
		return nil, ErrFormat
	}
	s.last, err = s.read(kind)
	return s.last, err
}

// KindOf returns the kind of the picture that starts with head, of 8 bytes or more. It is empty for other bytes.
func KindOf(head []byte) Kind {
	switch {
	case bytes.HasPrefix(head, []byte(pngSignature)):
		return PNG
	case bytes.HasPrefix(head, []byte(jpegSignature)):
		return JPEG
	}
	return ""
}

func (s *Stream) read(kind Kind) (*File, error) {
	f, c := &File{Kind: kind}, &recorder{r: s.r}
	if kind == PNG {
		f.readPNG(c)
	} else {
		f.readJPEG(c)
	}
	if c.err != nil {
		return nil, fmt.Errorf("cannot read the %s: %w", kind, c.err)
	}
	f.data = c.data
	return f, nil
}

// samsungBlock is the start of a block in Samsung's trailer: its type and its name.
var samsungBlock = regexp.MustCompile(`(?s)\x00\x00.{1,2}[\x01-\x40]\x00\x00\x00\w+$`)

func (s *Stream) belongsToLast(f *File) bool {
	switch {
	case s.last.claims(f), samsungBlock.Match(s.recent):
		return true
	case !s.inTrailer, bytes.HasSuffix(s.recent, []byte("SEFT")): // which ends Samsung's trailer
		return false
	}
	// Amid unknown bytes, a frame or another photo shows by its size or its EXIF.
	return f.pixels() != s.last.pixels() && !f.hasEXIF
}

// skipToPicture returns the kind of the picture at which it stops, or io.EOF.
func (s *Stream) skipToPicture() (Kind, error) {
	const remembered = 128
	for {
		head, err := s.r.Peek(8)
		if kind := KindOf(head); kind != "" {
			return kind, nil
		}
		if err != nil && (len(head) == 0 || !errors.Is(err, io.EOF)) {
			return "", err
		}
		if len(head) == 8 && string(head[4:]) == "ftyp" {
			if skipped := s.skipVideo(); skipped {
				continue
			}
		}
		b, _ := s.r.ReadByte() // it is in the buffer
		s.recent = append(s.recent, b)
		if len(s.recent) == 2*remembered {
			s.recent = append(s.recent[:0], s.recent[remembered:]...)
		}
		isPaddingOrText := b == 0 || b == 0xff || b == '\r' || b == '\n' || b == '\t' || b >= ' ' && b <= '~'
		s.inTrailer = s.inTrailer || !isPaddingOrText
	}
}

var videoBox = regexp.MustCompile(`^(ftyp|moov|mdat|moof|mfra|free|skip|wide|uuid|meta|sidx|udta)`)

// skipVideo passes over the boxes of an MP4 file, whose frames or cover may be
// JPEGs. It reports whether there was one.
func (s *Stream) skipVideo() (skipped bool) {
	for {
		head, _ := s.r.Peek(16)
		if len(head) < 8 || !videoBox.Match(head[4:]) {
			return skipped
		}
		size := int64(binary.BigEndian.Uint32(head))
		if size == 1 && len(head) == 16 {
			size = int64(binary.BigEndian.Uint64(head[8:]))
		}
		if size < 8 {
			return skipped
		}
		_, _ = io.CopyN(io.Discard, s.r, size) // the next read meets the same end
		skipped = true
	}
}

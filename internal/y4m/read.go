package y4m

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/pixel/yuv"
)

// MaxLine is the most bytes in the line that starts a stream or a frame. ffmpeg's have about 80.
const MaxLine = 4096

// ErrNoFrame is the error where a frame should start, and something else does.
var ErrNoFrame = errors.New("it does not start with " + frameWord)

// ReadHeader reads the first line of a stream. It passes over tags that it does not know.
func ReadHeader(r *bufio.Reader) (Header, error) {
	tags, err := readLine(r, Signature, errors.New("it does not start with "+Signature))
	if errors.Is(err, io.EOF) {
		err = errors.New("it is empty")
	}
	if err != nil {
		return Header{}, err
	}
	var h Header
	var chroma, oldChroma string
	for _, tag := range tags {
		switch value := tag[1:]; {
		case tag[0] == 'W':
			h.Width, err = parseSide(value)
		case tag[0] == 'H':
			h.Height, err = parseSide(value)
		case tag[0] == 'F':
			h.Rate, err = parseRatio(value)
		case tag[0] == 'A':
			h.Aspect, err = parseRatio(value)
		case tag[0] == 'I':
			h.Scan, err = parseScan(value)
		case tag[0] == 'C':
			chroma = value
		case strings.HasPrefix(tag, "XYSCSS="): // older than C, which overrules it
			oldChroma = strings.TrimPrefix(tag, "XYSCSS=")
		case strings.HasPrefix(tag, "XCOLORRANGE="):
			h.Range, _ = yuv.ParseRange(strings.TrimPrefix(tag, "XCOLORRANGE=")) // any other value states none
		}
		if err != nil {
			return Header{}, fmt.Errorf("the tag %.40q %w", tag, err)
		}
	}
	if h.Width == 0 || h.Height == 0 {
		return Header{}, errors.New("it lacks the tag W or H, for the width or the height")
	}
	h.Layout, h.Siting, err = parseChroma(cmp.Or(chroma, oldChroma, chromaTags[0].name))
	return h, err
}

// ReadFrameLine reads up to the planes of the next frame. It returns io.EOF at the end of the stream.
func ReadFrameLine(r *bufio.Reader) error {
	_, err := readLine(r, frameWord, ErrNoFrame)
	return err
}

// readLine returns the tags that follow word. It returns wrongWord as soon as a byte
// differs from that, and waits for none past the end of the line.
func readLine(r *bufio.Reader, word string, wrongWord error) (tags []string, err error) {
	for line := make([]byte, 0, 128); len(line) < MaxLine; {
		b, err := r.ReadByte()
		switch at := len(line); {
		case errors.Is(err, io.EOF) && at > 0:
			return nil, errors.New("the stream ends inside this line: it is truncated")
		case err != nil:
			return nil, err
		case at < len(word) && b != word[at], at == len(word) && b != ' ' && b != '\n':
			return nil, wrongWord
		case b == '\n':
			return strings.Fields(string(line[len(word):])), nil
		}
		line = append(line, b)
	}
	return nil, fmt.Errorf("its line is over the limit of %d bytes", MaxLine)
}

func parseSide(text string) (int, error) {
	pixels, err := strconv.ParseUint(text, 10, 31)
	if err != nil || pixels == 0 {
		return 0, errors.New("is not a number of pixels from 1 to 2147483647")
	}
	return int(pixels), nil
}

// parseRatio takes any ratio with a zero as not stated.
func parseRatio(text string) (Ratio, error) {
	above, below, _ := strings.Cut(text, ":")
	num, errNum := strconv.ParseUint(above, 10, 31)
	den, errDen := strconv.ParseUint(below, 10, 31)
	switch {
	case errNum != nil || errDen != nil:
		return Ratio{}, errors.New("is not a ratio such as 25:1")
	case num == 0 || den == 0:
		return Ratio{}, nil
	}
	return Ratio{int32(num), int32(den)}, nil
}

func parseScan(text string) (Scan, error) {
	switch scan := Scan(text); scan {
	case Progressive, TopFirst, BottomFirst:
		return scan, nil
	case "?":
		return "", nil
	case "m":
		return "", errors.New("mixes interlaced and progressive frames, which is not supported")
	}
	return "", errors.New("is none of Ip, It, Ib and I?")
}

func parseChroma(name string) (yuv.Layout, Siting, error) {
	for _, tag := range chromaTags {
		if strings.EqualFold(tag.name, name) {
			return tag.layout, tag.siting, nil
		}
	}
	return 0, 0, fmt.Errorf("its samples are %.40q, and only 420, 422, 444 and mono of 8, 10, 12 or 16 bits are read: "+
		"have ffmpeg write one of those, as with -pix_fmt yuv444p16le", name)
}

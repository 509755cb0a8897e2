package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/words"
)

// convertRaw checks the flags before it opens anything, since they say all about raw frames.
func (p *pixelsCommand) convertRaw(ctx context.Context, c *console) error {
	layout, err := newFrameLayout(p.From, p.Size, p.InPitch)
	if err != nil {
		return advice.Misusef("--size and --in-pitch: %w", err)
	}
	job, err := p.newJob(frameInput{frameLayout: layout})
	if err != nil {
		return err
	}
	out, err := p.newWriter(job)
	if err != nil {
		return err
	}
	return p.filter(ctx, c, func(w io.Writer, stream source) error {
		in := bufio.NewReaderSize(p.refuseHeaders(stream, beyondChance), bufferBytes)
		// A file's length is known before any output. A header would explain a wrong one.
		if wrongLength := layout.checkLength(stream.length); wrongLength != nil {
			_, err := in.Peek(1)
			return cmp.Or(err, wrongLength)
		}
		err := job.run(ctx, w, &rawReader{frameBuffer: frameBuffer{frameLayout: layout, in: in}}, out)
		if flagsLeaveASideOpen := (p.Resize.width == 0) != (p.Resize.height == 0); err == nil && flagsLeaveASideOpen {
			p.describeRawOutput(c, out)
		}
		return err
	})
}

// rawReader is the frameReader of frames that simply follow each other.
type rawReader struct {
	frameBuffer
	length int64 // that has been read
}

func (r *rawReader) next() ([]byte, error) {
	data, err := r.read()
	if err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, io.EOF
	}
	r.length += int64(len(data))
	return data, r.checkLength(r.length)
}

func (r *rawReader) hasNextAtHand() bool { return r.in.Buffered() >= r.bytes }

func (r *rawReader) tooManyForPNG() error {
	return fmt.Errorf("it holds more than one frame of %s, and a PNG takes one: check --from, --size and --in-pitch, or cut a frame out",
		words.Count(r.bytes, "byte"))
}

// holds reports whether a stream of this length is whole frames.
func (l frameLayout) holds(length int64) bool {
	rest := length % int64(l.bytes)
	return rest == 0 || rest >= int64(l.least)
}

// checkLength refuses a stream that ends inside a frame.
func (l frameLayout) checkLength(length int64) error {
	if l.holds(length) {
		return nil
	}
	return fmt.Errorf("frame %d ends after %d of its %d bytes: %s", length/int64(l.bytes)+1, length%int64(l.bytes), l.bytes, l.adviceFor(length))
}

// adviceFor tries the heights to which decoders pad a frame.
func (l frameLayout) adviceFor(length int64) string {
	for _, multiple := range []int{16, 32, 64} {
		coded := frameSize{l.size.width, ceil.Multiple(l.size.height, multiple)}
		padded, err := newFrameLayout(l.format, coded, l.pitch)
		if err == nil && coded != l.size && padded.holds(length) {
			return fmt.Sprintf("the length fits frames of %d rows, to which decoders pad %d: if so, give --size %s --crop %s+0+0", coded.height, l.size.height, coded, l.size)
		}
	}
	return "check --from, --size and --in-pitch"
}

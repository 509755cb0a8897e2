package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/y4m"
)

func (p *pixelsCommand) convertY4M(ctx context.Context, c *console, w io.Writer, in *bufio.Reader) error {
	header, err := y4m.ReadHeader(in)
	if err != nil {
		return fmt.Errorf("cannot read the y4m header: %w", err)
	}
	format := frameFormat{file: y4mFile, yuv: header.Layout, statedRange: header.Range}
	layout, err := newFrameLayout(format, frameSize{header.Width, header.Height}, 0)
	if err != nil {
		return fmt.Errorf("the y4m header says %s: %w", layout.size, err)
	}
	if err := p.checkSize(layout.size); err != nil {
		return err
	}
	job, err := p.newJob(frameInput{frameLayout: layout, video: header})
	if err != nil {
		return err
	}
	out, err := p.newWriter(job)
	if err != nil {
		return err
	}
	if err := job.run(ctx, w, &y4mReader{frameBuffer: frameBuffer{frameLayout: layout, in: in}}, out); err != nil {
		return err
	}
	p.describeRawOutput(c, out)
	return nil
}

// checkSize refuses a --size that contradicts an input which states its own.
func (p *pixelsCommand) checkSize(size frameSize) error {
	if p.Size != (frameSize{}) && p.Size != size {
		return advice.Misusef("the picture is %s, not %s: leave --size out, or scale it with --resize", size, p.Size)
	}
	return nil
}

// y4mReader is the frameReader of what follows a y4m header.
type y4mReader struct {
	frameBuffer
	number int64 // of the last frame, from 1
}

func (r *y4mReader) next() ([]byte, error) {
	r.number++
	switch err := y4m.ReadFrameLine(r.in); {
	case errors.Is(err, io.EOF):
		return nil, io.EOF
	case errors.Is(err, y4m.ErrNoFrame):
		return nil, fmt.Errorf("frame %d: %w: %s", r.number, err, r.cause("the stream is damaged, or another one follows it"))
	case err != nil:
		return nil, fmt.Errorf("frame %d: %w", r.number, err)
	}
	data, err := r.read()
	if err == nil && len(data) < r.bytes {
		err = fmt.Errorf("frame %d ends after %d of its %d bytes: %s", r.number, len(data), r.bytes, r.cause("the stream is truncated"))
	}
	return data, err
}

// cause adds another likely reason why frames are not as long as the header says.
func (r *y4mReader) cause(usual string) string {
	if across, _ := r.format.yuv.Subsampling(); across == 2 && r.size.width%2 == 1 && r.format.yuv.Bits() > 8 {
		return usual + "; or ffmpeg wrote it, which cuts deep chroma short at an odd width: have it write -f rawvideo"
	}
	return usual
}

func (r *y4mReader) hasNextAtHand() bool { return r.in.Buffered() >= y4m.MaxLine+r.bytes }

func (r *y4mReader) tooManyForPNG() error {
	return errors.New("it holds more than one frame, and a PNG takes one: pick it with ffmpeg, as with -ss 5 -frames:v 1")
}

package main

import (
	"errors"
	"io"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/y4m"
)

// frameWriter puts converted frames into the output's kind of file.
type frameWriter struct {
	frameLayout
	frames int64 // that have been written

	header    string // precedes the first frame
	frameLine string // precedes each frame
	png       *pngEncoder
}

func (p *pixelsCommand) newWriter(j *frameJob) (*frameWriter, error) {
	out := &frameWriter{frameLayout: j.out}
	var err error
	switch j.out.format.file {
	case pngFile:
		out.png, err = newPNGEncoder(j.out.format.packed, j.curve.inPNG, j.in.colour)
	case y4mFile:
		var header y4m.Header
		header, err = j.y4mHeader(p.Rate)
		out.header, out.frameLine = header.Line(), y4m.FrameLine
	}
	return out, advice.Misuse(err)
}

func (out *frameWriter) write(w io.Writer, data []byte) error {
	out.frames++
	if out.png != nil {
		return out.png.encode(w, out.image(data))
	}
	if text := out.header + out.frameLine; text != "" {
		out.header = ""
		if _, err := io.WriteString(w, text); err != nil {
			return err
		}
	}
	_, err := w.Write(data)
	return err
}

// finish is for an input that may have had no frames.
func (out *frameWriter) finish(w io.Writer) error {
	if out.png != nil && out.frames == 0 {
		return errors.New("it is empty, and a PNG needs one frame")
	}
	_, err := io.WriteString(w, out.header)
	return err
}

// describeRawOutput says what a reader of raw frames must know, where only the input has told it.
func (p *pixelsCommand) describeRawOutput(c *console, out *frameWriter) {
	switch {
	case out.format.file != rawFile:
	case out.frames > 1:
		c.say("%s: %d frames of %s", p.inputName(), out.frames, out.size)
	case out.size != p.Size && out.size != frameSize(p.Resize):
		c.say("%s: the frame's size is %s", p.inputName(), out.size)
	}
}

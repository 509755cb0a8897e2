package pixel

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

// Convert writes the pixels of src to dst, in dst's format. The images must have
// the same width, height and depth, and may share memory only if they are the
// same pixels, in formats of one size. After an error, nothing has been written.
func Convert(dst, src Image, opts ...Option) error {
	return perform(pixelplan.TaskConvert, Swizzle{}, []Image{dst, src}, 1, opts)
}

// Converter is a conversion that has been checked and planned. It is immutable
// and safe for concurrent use.
type Converter pixelplan.Converter

// NewConverter returns the converter between two formats.
func NewConverter(to, from Format, opts ...Option) (*Converter, error) {
	return newConverter(pixelplan.TaskConvert, to, from, Swizzle{}, opts)
}

func newConverter(task pixelplan.Task, to, from Format, s Swizzle, opts []Option) (*Converter, error) {
	curve, flip, err := pixelplan.JoinOptions(opts)
	if err != nil {
		return nil, err
	}
	request := pixelplan.Request{Task: task, Curve: curve, Swizzle: s.sources()}
	request.To[0], request.From[0] = pixelfmt.Format(to), pixelfmt.Format(from)
	c, err := pixelplan.NewConverter(request, flip)
	return (*Converter)(c), err
}

func (c *Converter) inner() *pixelplan.Converter { return (*pixelplan.Converter)(c) }

// To returns the format that c writes.
func (c *Converter) To() Format {
	to, _ := c.inner().Formats()
	return Format(to)
}

// From returns the format that c reads.
func (c *Converter) From() Format {
	_, from := c.inner().Formats()
	return Format(from)
}

// Convert is [Convert] for images that have c's formats.
func (c *Converter) Convert(dst, src Image) error {
	if err := c.inner().Check(pixelfmt.Format(dst.Format), pixelfmt.Format(src.Format)); err != nil {
		return err
	}
	j := job{images: []Image{dst, src}, planes: make([]plane, 2), destinations: 1}
	if err := j.check(c.inner().FlipY()); err != nil {
		return err
	}
	j.run(c.inner().Plan())
	return nil
}

// String returns the formats, the kernels between them and their tier.
func (c *Converter) String() string {
	if c.To() == 0 {
		return "a converter that is not set up"
	}
	flipped := ""
	if c.inner().FlipY() {
		flipped = ", flipped"
	}
	return fmt.Sprintf("%s to %s%s: %s", c.From(), c.To(), flipped, c.inner().Plan())
}

package pixel

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

// Convert writes the pixels of src to dst, in dst's format. The images must have
// the same width, height and depth, but [Transpose] exchanges the first two. They may
// share memory only if they are the same pixels, in formats of one size, and are not
// transposed. After an error, nothing has been written.
func Convert(dst, src Image, opts ...Option) error {
	return perform(pixelplan.TaskConvert, Swizzle{}, []Image{dst, src}, 1, opts)
}

// Converter is a conversion that has been checked and planned. It is immutable
// and safe for concurrent use.
type Converter struct {
	to, from    Format
	orientation orient.Orientation
	plan        *engine.Plan
}

// NewConverter returns the converter between two formats.
func NewConverter(to, from Format, opts ...Option) (*Converter, error) {
	return newConverter(pixelplan.TaskConvert, to, from, Swizzle{}, opts)
}

func newConverter(task pixelplan.Task, to, from Format, s Swizzle, opts []Option) (*Converter, error) {
	curve, orientation, err := pixelplan.JoinOptions(opts)
	if err != nil {
		return nil, err
	}
	request := pixelplan.Request{Task: task, Curve: curve, Swizzle: s.sources()}
	request.To[0], request.From[0] = pixelfmt.Format(to), pixelfmt.Format(from)
	plan, err := request.Plan()
	if err != nil {
		return nil, err
	}
	return &Converter{to, from, orientation, plan}, nil
}

// To returns the format that c writes.
func (c *Converter) To() Format {
	if c == nil {
		return 0
	}
	return c.to
}

// From returns the format that c reads.
func (c *Converter) From() Format {
	if c == nil {
		return 0
	}
	return c.from
}

// Convert is [Convert] for images that have c's formats.
func (c *Converter) Convert(dst, src Image) error {
	var w engine.Work
	w.Dst[0].Bytes, w.Src[0].Bytes = dst.Pix, src.Pix
	err := c.check(&w, &call{images: []Image{dst, src}, destinations: 1})
	if err == nil {
		_, err = w.Run()
	}
	return err
}

func (c *Converter) check(w *engine.Work, args *call) error {
	switch dst, src := args.images[0].Format, args.images[1].Format; {
	case c.To() == 0:
		return errors.New("the converter is not set up: make it with NewConverter")
	case dst != c.to || src != c.from:
		return fmt.Errorf("the converter is for %s to %s, but the images are %s to %s", c.from, c.to, src, dst)
	}
	w.Plan = c.plan
	turned, err := args.check(w, c.orientation)
	if err == nil && c.orientation != 0 {
		turned.Apply(w)
	}
	return err
}

// String returns the formats, the kernels between them and their tier.
func (c *Converter) String() string {
	if c.To() == 0 {
		return "a converter that is not set up"
	}
	turned := ""
	switch c.orientation {
	case 0:
	case orient.FlipY:
		turned = ", flipped"
	default:
		turned = ", " + Option(c.orientation).String()
	}
	return fmt.Sprintf("%s to %s%s: %s", c.from, c.to, turned, c.plan)
}

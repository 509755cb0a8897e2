package pixelplan

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// Converter is the substance of a pixel.Converter.
type Converter struct {
	request Request
	flipY   bool
	plan    engine.Plan
}

// NewConverter builds the plan of a request with one source and one destination.
func NewConverter(r Request, flipY bool) (*Converter, error) {
	c := &Converter{request: r, flipY: flipY}
	if err := r.Build(&c.plan); err != nil {
		return nil, err
	}
	return c, nil
}

// Plan returns the plan of one row. Only tests may change it.
func (c *Converter) Plan() *engine.Plan { return &c.plan }

// Formats returns zeros for a converter that is nil or not set up.
func (c *Converter) Formats() (to, from pixelfmt.Format) {
	if c == nil {
		return 0, 0
	}
	return c.request.To[0], c.request.From[0]
}

// Check returns an error unless c is set up, and for these formats.
func (c *Converter) Check(dst, src pixelfmt.Format) error {
	switch to, from := c.Formats(); {
	case to == 0:
		return errors.New("the converter is not set up: make it with NewConverter")
	case dst != to || src != from:
		return fmt.Errorf("the converter is for %s to %s, but the images are %s to %s", from, to, src, dst)
	}
	return nil
}

// FlipY reports whether rows are to be reversed, which the plan does not do.
func (c *Converter) FlipY() bool { return c.flipY }

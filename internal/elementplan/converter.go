// Package elementplan holds the substance of a codec.Converter, so that devices
// and tests can reach its plan and its checks, and codec's API need not show them:
//
//	(*elementplan.Converter)(c).Plan()
package elementplan

import (
	"errors"

	"github.com/bufcast/bufcast/internal/engine"
)

// ErrNoConverter is the error for a converter without a plan.
var ErrNoConverter = errors.New("the converter is not set up: make it with NewConverter")

// Converter is a plan, and the values of the formats and the option that it was
// built from.
type Converter struct {
	to, from, option uint8
	plan             *engine.Plan
}

// NewConverter returns the converter of a finished plan.
func NewConverter(to, from, option uint8, plan *engine.Plan) *Converter {
	return &Converter{to, from, option, plan}
}

// Request returns what the plan was built from.
func (c *Converter) Request() (to, from, option uint8) { return c.to, c.from, c.option }

// Plan returns the plan, which other converters share, so it must not be
// changed. It is nil unless c comes from NewConverter.
func (c *Converter) Plan() *engine.Plan {
	if c == nil {
		return nil
	}
	return c.plan
}

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/bufcast/bufcast/codec"
)

// scaleFlags say what numbers the codes on one side of raw stand for.
type scaleFlags struct {
	Scale number `placeholder:"X" help:"Size of one step between codes, such as 0.01 or 1/32768."`
	Zero  number `placeholder:"Z" help:"Code that stands for zero, such as 128."`
	Bias  number `placeholder:"B" help:"Number that is added to a scaled code."`
}

// number is a decimal or a fraction that may have been given.
type number struct {
	value float64
	given bool
}

// Decode takes the next argument itself, since the parser would take -1 for a flag.
func (n *number) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("expected a number")
	}
	above, below, isFraction := strings.Cut(token.String(), "/")
	if !isFraction {
		below = "1"
	}
	numerator, errAbove := strconv.ParseFloat(above, 64)
	denominator, errBelow := strconv.ParseFloat(below, 64)
	*n = number{numerator / denominator, true}
	if errAbove != nil || errBelow != nil || math.IsNaN(n.value) || math.IsInf(n.value, 0) || math.IsInf(denominator, 0) {
		return fmt.Errorf("%q is not a finite number, such as 0.5, 1e-3 or 1/32768", token.String())
	}
	return nil
}

func (r *rawCommand) scales() bool {
	return r.Terms.Scale.given || r.Terms.Zero.given || r.Terms.Bias.given
}

func (f *scaleFlags) one() codec.Scales {
	one := codec.Scale{Value: 1, Zero: f.Zero.value, Bias: f.Bias.value}
	if f.Scale.given {
		one.Value = f.Scale.value
	}
	return codec.Scales{One: one}
}

// scaledReader quantizes from a float to an integer, and otherwise dequantizes.
func (r *rawCommand) scaledReader(in io.Reader, c *codec.Converter) *codec.Reader {
	if r.cutsFractions() {
		return codec.NewQuantizingReader(in, c, r.Terms.one())
	}
	return codec.NewDequantizingReader(in, c, r.Terms.one())
}

func (r *rawCommand) validateScale() error {
	switch zero := r.Terms.Zero.value; {
	case r.Terms.Scale.given && r.Terms.Scale.value == 0:
		return errors.New("--scale 0 would lose every value")
	case r.Round == "zero":
		return errors.New("scaled numbers round to nearest: leave --round zero out")
	case r.cutsFractions() && zero != math.Trunc(zero):
		return fmt.Errorf("--zero %v is no code of %v: leave it out, and pass --bias %v", zero, r.To, r.Terms.Bias.value-zero*r.Terms.one().One.Value)
	case r.To.IsComplex() && !r.From.IsComplex():
		return fmt.Errorf("a scale is for real numbers: pairs of them are %v already, so pass --to %v", r.To, r.To.Part())
	}
	c, err := codec.NewConverter(r.To, r.From)
	if err == nil {
		// An empty input shows what else is wrong with the terms.
		_, err = io.ReadAll(r.scaledReader(strings.NewReader(""), c))
	}
	return err
}

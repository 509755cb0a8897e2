package main

import (
	"fmt"
	"image"
	"math"
	"regexp"
	"strconv"

	"github.com/bufcast/bufcast/internal/y4m"
)

// frameSize is the value of --size.
type frameSize struct{ width, height int }

var sizePattern = regexp.MustCompile(`^(\d+)[xX](\d+)$`)

func (s *frameSize) UnmarshalText(text []byte) error {
	n := numbersIn(sizePattern, text)
	if n == nil || n[0] == 0 || n[1] == 0 {
		return fmt.Errorf("%q is not a size: give a positive width and height, as in 1920x1080", text)
	}
	*s = frameSize{n[0], n[1]}
	return nil
}

func (s frameSize) String() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

// outputSize is the value of --resize. A side of zero is left to follow from the other.
type outputSize frameSize

var oneSidePattern = regexp.MustCompile(`^(\d+)[xX]$|^[xX](\d+)$`)

func (s *outputSize) UnmarshalText(text []byte) error {
	n, oneSide := numbersIn(sizePattern, text), oneSidePattern.Match(text)
	if oneSide {
		n = numbersIn(sizePattern, oneSidePattern.ReplaceAll(text, []byte("0${1}x0${2}")))
	}
	if n == nil || max(n[0], n[1]) == 0 || !oneSide && min(n[0], n[1]) == 0 {
		return fmt.Errorf("%q is not a size: give a positive width and height, as in 320x180, or to keep the proportions one of them, as in 320x or x180", text)
	}
	*s = outputSize{n[0], n[1]}
	return nil
}

// of returns the size to which a picture is scaled: its own if the flag is absent.
func (s outputSize) of(in frameSize) frameSize {
	inProportion := func(side, to, from int) int {
		return int(min(max((int64(side)*int64(to)+int64(from)/2)/int64(max(from, 1)), 1), math.MaxInt32))
	}
	switch {
	case s == outputSize{}:
		return in
	case s.height == 0:
		s.height = inProportion(in.height, s.width, in.width)
	case s.width == 0:
		s.width = inProportion(in.width, s.height, in.height)
	}
	return frameSize(s)
}

// cropArea is the value of --crop.
type cropArea image.Rectangle

var cropPattern = regexp.MustCompile(`^(\d+)[xX](\d+)\+(\d+)\+(\d+)$`)

func (a *cropArea) UnmarshalText(text []byte) error {
	if n := numbersIn(cropPattern, text); n != nil {
		corner := image.Pt(n[2], n[3])
		// A sum that overflows makes the area empty too.
		*a = cropArea{corner, corner.Add(image.Pt(n[0], n[1]))}
		if !image.Rectangle(*a).Empty() {
			return nil
		}
	}
	return fmt.Errorf("%q is not an area: give a positive width and height, and the offsets from the left and the top, as in 1920x1080+0+0", text)
}

func (a cropArea) String() string {
	r := image.Rectangle(a)
	return fmt.Sprintf("%dx%d+%d+%d", r.Dx(), r.Dy(), r.Min.X, r.Min.Y)
}

// frameRate is the value of --rate.
type frameRate y4m.Ratio

var ratePattern = regexp.MustCompile(`^(\d+)[/:](\d+)$`)

func (r *frameRate) UnmarshalText(text []byte) error {
	n := numbersIn(ratePattern, text)
	if n == nil { // a whole number
		n = numbersIn(ratePattern, []byte(string(text)+"/1"))
	}
	if n == nil || n[0] == 0 || n[1] == 0 {
		return fmt.Errorf("%q is not a rate: give a whole number or a fraction above zero, as in 25 or 30000/1001", text)
	}
	*r = frameRate{int32(n[0]), int32(n[1])}
	return nil
}

// numbersIn returns the groups of a pattern, or nil unless it matches and each fits an int32.
func numbersIn(pattern *regexp.Regexp, text []byte) (numbers []int) {
	match := pattern.FindSubmatch(text)
	if match == nil {
		return nil
	}
	for _, group := range match[1:] {
		n, err := strconv.ParseInt(string(group), 10, 32)
		if err != nil {
			return nil
		}
		numbers = append(numbers, int(n))
	}
	return numbers
}

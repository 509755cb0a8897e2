package main

import (
	"fmt"
	"image"
	"regexp"
	"strconv"

	"github.com/bufcast/bufcast/internal/y4m"
)

// frameSize is the value of --size or --resize.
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

package pixelfmt

import (
	"errors"
	"fmt"
	"iter"
)

// Format is a row of the table, counted from 1, and a flag for premultiplied
// alpha.
type Format uint16

const premultiplied Format = 1 << 15

// PremultipliedSuffix ends the name of a premultiplied format.
const PremultipliedSuffix = "_premultiplied"

var noLayout Layout

// Alpha16 is the layout of Go's image.Alpha16. Nothing else uses it, so it is
// not listed among the formats.
const Alpha16 = Format(len(table))

// All yields every listed format, straight, as a Format or a pixel.Format.
func All[F ~uint16]() iter.Seq[F] {
	return func(yield func(F) bool) {
		for f := F(1); Format(f) < Alpha16; f++ {
			if !yield(f) {
				return
			}
		}
	}
}

// Layout returns the row of f, which is empty if f is not a format.
func (f Format) Layout() *Layout {
	if row := uint(f.Straight()) - 1; row < uint(len(table)) {
		return &table[row]
	}
	return &noLayout
}

// Premultiplied sets the flag, except where alpha always reads 1. An integer
// format takes the flag, so that Check can refuse it.
func (f Format) Premultiplied() Format {
	if l := f.Layout(); l.Swizzle[3] == One && !l.IsInteger() {
		return f
	}
	return f | premultiplied
}

// Straight clears the flag.
func (f Format) Straight() Format { return f &^ premultiplied }

// IsPremultiplied reports whether the flag is set.
func (f Format) IsPremultiplied() bool { return f&premultiplied != 0 }

// Check returns an error if no image can have the format f.
func (f Format) Check() error {
	switch l := f.Layout(); {
	case f.Straight() == 0:
		return errors.New("no pixel format is set")
	case l.Size == 0:
		return fmt.Errorf("%s is not a pixel format", f.String())
	case f.IsPremultiplied() && l.IsInteger():
		return fmt.Errorf("%s is an integer format and cannot be premultiplied: use a normalized or float format", l.Name)
	}
	return nil
}

// String returns the name of f.
func (f Format) String() string {
	switch l := f.Layout(); {
	case l.Size == 0:
		return fmt.Sprintf("Format(%d)", uint16(f))
	case f.IsPremultiplied():
		return l.Name + PremultipliedSuffix
	default:
		return l.Name
	}
}

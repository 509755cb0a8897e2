// Package fault sorts the faults of a file by what its user can do about them.
package fault

import (
	"errors"
	"fmt"
)

// The classes, with errors.ErrUnsupported as the third.
var (
	ErrDamaged    = errors.New("the file is damaged")
	ErrIncomplete = errors.New("the file is incomplete")
)

// classed gives an error a class, and leaves its message as it is.
type classed struct {
	error
	class error // nil for a fault that is not the file's
}

func (c *classed) Unwrap() error { return c.error }

func (c *classed) Is(target error) bool { return target == c.class }

// Damaged is fmt.Errorf for a file that contradicts its format or itself.
func Damaged(format string, args ...any) error {
	return &classed{fmt.Errorf(format, args...), ErrDamaged}
}

// Incomplete is fmt.Errorf for a file or model of which a part is not there.
func Incomplete(format string, args ...any) error {
	return &classed{fmt.Errorf(format, args...), ErrIncomplete}
}

// Unsupported is fmt.Errorf for a sound file that we cannot read.
func Unsupported(format string, args ...any) error {
	return &classed{fmt.Errorf(format, args...), errors.ErrUnsupported}
}

// OfStorage marks the failure of a read, which says nothing about the file. It
// returns nil for nil.
func OfStorage(err error) error { return Default(nil, err) }

// IsOfStorage reports whether err is marked by [OfStorage].
func IsOfStorage(err error) bool {
	c, ok := errors.AsType[*classed](err)
	return ok && c.class == nil
}

// Default gives err a class, unless it has one or is marked by [OfStorage]. It
// returns nil for nil.
func Default(class, err error) error {
	if _, ok := errors.AsType[*classed](err); ok || err == nil {
		return err
	}
	return &classed{err, class}
}

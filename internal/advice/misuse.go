package advice

import (
	"errors"
	"fmt"
	"slices"
)

// misuse is an error in the options, with the message of its cause.
type misuse struct{ error }

func (m misuse) Unwrap() error { return m.error }

// Misuse marks err as a fault of the options, and not of the data: they contradict each
// other or the input, do nothing, or lack one that is needed. It returns nil for nil.
func Misuse(err error) error {
	if err == nil {
		return nil
	}
	return misuse{err}
}

// Misusef is [Misuse] of fmt.Errorf.
func Misusef(format string, args ...any) error { return misuse{fmt.Errorf(format, args...)} }

// onMisuse is the advice that only a fault of the options ends in.
var onMisuse = []*Advice{
	ChooseType, ChooseScale, OnlyGGUFOptions, OneTypeASize, CorrectKeep, CorrectOnly, CorrectTypes,
	DropScale, DropLoader, DropShardSize, DropOverflow, DropTypes, DropAll, DropTwins, DropFrom, DropScheme,
}

// IsMisuse reports whether err is a fault of the options.
func IsMisuse(err error) bool {
	_, marked := errors.AsType[misuse](err)
	a, _ := errors.AsType[*Advice](err)
	return marked || slices.Contains(onMisuse, a)
}

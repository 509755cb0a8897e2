// Package asm holds bufcast's kernels, the choice of instruction set, and the
// plans that chain kernels into conversions. It knows no format by name.
//
// It serves the other packages of this module and may change between releases.
// It checks little: a plan that makes no sense panics. Programs should use
// codec and pixel.
package asm

//go:generate go run -C gen .

// Package asm holds the assembly of bufcast's kernels, and chooses the
// instruction set that they run on.
//
// It serves the other packages of this module and may change between releases.
// Programs should use codec and pixel.
package asm

//go:generate go run -C gen .

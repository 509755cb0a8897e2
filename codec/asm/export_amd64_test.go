//go:build !purego

package asm

// BFloatForms is bfloatForms.
var BFloatForms = bfloatForms

// Package pixel converts images between pixel formats: it reorders, adds and
// drops channels, changes their type and depth, and premultiplies alpha.
//
// An [Image] describes bytes that the caller owns. [Convert] writes one image
// from another, with vector kernels, the same bits on every processor, no
// goroutines, and no allocation after a conversion's first use. [View] and
// [Image.GoImage] connect it to Go's image package.
//
// The same pass can mirror the picture or turn it: see [Rotate90] and [Upright].
//
// A conversion reads each pixel as R, G, B and A and writes that:
//
//   - A channel whose type does not change keeps its bits.
//   - Values are clamped to the destination's range and rounded to nearest,
//     ties to even.
//   - A missing colour reads 0 and a missing alpha 1. Padding is written as ones.
//   - Gray from colour is BT.601 luma.
//   - Integer formats do not convert to or from normalized ones.
//   - sRGB's curve applies to and from floats. With other normalized formats,
//     choose [ApplyCurve] or [KeepEncoding].
//
// The file docs/pixels.md in this module has the rules in full.
package pixel

//go:generate go run ./internal/gen format_constants.go

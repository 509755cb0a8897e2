// Package resize scales images and YUV frames, and converts and turns them in the
// same pass over memory.
//
// The filters are Pillow's. Colour is weighted by alpha, results have the same bits
// on every processor, and calls allocate nothing after the first with the same
// formats. See docs/resizing.md.
package resize

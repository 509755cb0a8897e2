// Package resample scales pictures with a separable filter. It knows no format by
// name: a source is pixels of one to four channels, in bytes, words or floats, and the
// result is a plane for each channel.
//
// A weighted sum of rows is plain vector work, at any ratio and with any filter, so that is
// all the kernels do. To scale across, a band of rows is transposed, which makes
// each column of pixels a short row:
//
//	source ─transpose→ columns ─convolve→ scaled columns ─transpose→ rows ─convolve→ result
//
// Scaling across comes first, and bytes are rounded and clipped after each sum, as
// in Pillow. A source that is to be transposed skips the first step, and a flip only
// reverses the order in which results are laid down.
//
// The result is made in strips of columns that fit fixed buffers. A band is the 16 to 64
// rows of a strip that are scaled across together, and a part is the few finished rows
// that the caller gets at a time.
package resample

// Package yuv converts the frames of cameras and video codecs to and from the
// images of package pixel, and among themselves.
//
// Reading repeats each chroma sample over the pixels that it covers, and
// writing averages them, so chroma is sited at their centre. R, G and B are
// clamped to between 0 and 1 both ways.
//
// Results are the same on every processor, and lie within 0.6 of a code of the
// exact formula at 8 bits, one code at other depths and 0.002 in floats.
//
// A raw frame does not say which [Matrix] and [Range] it uses, and a guess gives
// wrong colours, so neither has a default.
//
// [Decode], [Encode] and [Convert] write nothing if they return an error. They
// allocate only on the first use of a pair of formats, with its colours and with
// crops at even or odd places.
package yuv

// Package tensorize turns images and YUV frames into the input tensors of
// models, and tensors back into images.
//
// One call converts, resizes, normalizes and lays out a picture in the caller's
// buffer, in one pass over memory. After the first call with the same formats
// and normalization it allocates nothing; resizing borrows its buffers from a
// pool. Results have the same bits on every processor. Without resizing, those of
// 8-bit pictures equal torchvision's ToTensor and Normalize bit for bit.
//
// Alpha is dropped and colour is taken as it is stored, so the codes of sRGB
// stay encoded, as models are trained on them.
package tensorize

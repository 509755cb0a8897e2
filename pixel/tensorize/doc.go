// Package tensorize turns images and YUV frames into the input tensors of
// models, and tensors back into images.
//
// One call converts, turns, resizes, normalizes and lays out a picture in the
// caller's buffer, in one pass over memory. After the first call with the same formats
// and normalization it allocates nothing; resizing borrows its buffers from a
// pool. Results have the same bits on every processor. Without resizing, those of
// 8-bit pictures equal torchvision's ToTensor and Normalize bit for bit.
//
// Colour is taken as it is stored, so the codes of sRGB stay encoded, as models
// are trained on them. Alpha is dropped unless there is a [Spec.Background].
//
// [ParsePreprocessorConfig] gives the [Spec] of many of Hugging Face's models.
package tensorize

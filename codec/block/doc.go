// Package block converts to and from the block-quantized formats of ggml, which
// GGUF files hold. A block packs a fixed number of values into small codes and the
// scales that they share.
//
// [Decode] gives the float32 that ggml gives, and rounds it once to a narrower
// type. [Encode] searches for scales in its own way, so its bytes are not ggml's,
// but they are the same on every processor.
//
// Blocks are little-endian on every host: see [Swap]. All functions take whole
// blocks, are safe for concurrent use, and run on the calling goroutine.
package block

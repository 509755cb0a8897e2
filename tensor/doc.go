// Package tensor describes arrays in memory, and copies them between any two
// layouts while it converts their elements: see [Array] and [Copy].
//
// It also holds what the tensor file formats share. Its sub-packages read and
// write safetensors, npy, npz and GGUF, read PyTorch files, and load, save and
// convert whole checkpoints.
package tensor

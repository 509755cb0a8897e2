// Package opencl runs the converters of packages codec and pixel on an OpenCL
// device, with the bits that they give on the CPU.
//
// It is for data that is on a GPU or bound for one: upload float8, and scale and
// widen it there. From host memory to host memory, the CPU is faster.
//
// The driver is loaded at run time, without cgo, on Linux, macOS and Windows.
// A program that imports this package is dynamically linked.
package opencl

// Package engine runs conversions. It knows no format by name.
//
// A [Plan] chains kernels. A [Work] is a plan with the memory that it converts,
// which the checks of package codec, pixel or yuv have found sound. [Work.Run]
// does it on the calling goroutine; a device cuts it into pieces instead.
// Nothing here checks its arguments again: work that makes no sense panics.
//
// docs/architecture.md follows one call through the package.
package engine

// Internal is the argument of the functions by which codec, pixel and yuv lend
// their checks to the rest of the module. No other module can name it.
type Internal struct{ _ struct{} }

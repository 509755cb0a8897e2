// Package pixeloracle compares package pixel with PoCL and libyuv. It needs
// cgo, so it is a module of its own. "make pixel-oracles" runs it.
package pixeloracle

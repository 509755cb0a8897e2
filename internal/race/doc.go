// Package race tells the race detector what assembly reads and writes, which
// the detector cannot see for itself.
package race

// Package samebits tests that every conversion gives, on this processor and
// tier, the checksums in testdata/checksums.txt. Other tests say that results
// are right; this one says that they are the same everywhere.
package samebits

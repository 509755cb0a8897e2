//go:build !race

package race

// Enabled says whether the program was built with -race.
const Enabled = false

// Read records a read of b.
func Read([]byte) {}

// Write records a write of b.
func Write([]byte) {}

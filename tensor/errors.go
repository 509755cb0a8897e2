package tensor

import "github.com/bufcast/bufcast/tensor/internal/fault"

// These two and errors.ErrUnsupported tell a program what to do about a file. Test
// for them with errors.Is.
var (
	// ErrDamaged is a file that contradicts its format or itself: reject it.
	ErrDamaged = fault.ErrDamaged
	// ErrIncomplete is a file that is cut short or still changing, or a model that
	// lacks a shard: fetch it again.
	ErrIncomplete = fault.ErrIncomplete
)

package turn

import (
	"image"
	"sync"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/strided"
)

// mostPlanes is for a frame at three stages.
const mostPlanes = 3 * 3

// Scratch holds a tile of a few planes. It is pooled, because Go would clear it on
// the stack for every call.
type Scratch struct {
	planes [mostPlanes]strided.Buffer
	used   int
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

func borrow() *Scratch { return scratches.Get().(*Scratch) }

func (s *Scratch) giveBack() { scratches.Put(s) }

// reset frees all planes for the next tile.
func (s *Scratch) reset() { s.used = 0 }

// Plane returns another plane, with room for the rectangle r only. Its pixels are
// where they would be in the whole picture, so it starts before its bytes.
func (s *Scratch) Plane(pixelSize int, r image.Rectangle) engine.Plane {
	pitch := r.Dx() * pixelSize
	if strided.Crowded(pitch, r.Dy()) {
		pitch += engine.LineBytes
	}
	s.used++
	return engine.Plane{Bytes: s.planes[s.used-1].Sized(pitch * r.Dy()), Start: -r.Min.Y*pitch - r.Min.X*pixelSize, Pitch: pitch}
}

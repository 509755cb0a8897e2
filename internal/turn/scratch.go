package turn

import (
	"image"
	"sync"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/strided"
)

// Scratch holds a tile of a few planes. It is pooled, because Go would clear it on
// the stack for every call.
type Scratch struct {
	planes [2 * engine.MaxPlanes]strided.Buffer
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// Borrow returns a scratch for one goroutine.
func Borrow() *Scratch { return scratches.Get().(*Scratch) }

// GiveBack ends the use of s.
func (s *Scratch) GiveBack() { scratches.Put(s) }

// Plane returns plane i, of eight, with room for the rectangle r only. Its pixels are
// where they would be in the whole picture, so it starts before its bytes.
func (s *Scratch) Plane(i, pixelSize int, r image.Rectangle) engine.Plane {
	pitch := r.Dx() * pixelSize
	if strided.Crowded(pitch, r.Dy()) {
		pitch += engine.LineBytes
	}
	return engine.Plane{Bytes: s.planes[i].Sized(pitch * r.Dy()), Start: -r.Min.Y*pitch - r.Min.X*pixelSize, Pitch: pitch}
}

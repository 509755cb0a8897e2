package tensorize

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/resample"
)

// resize writes the part that the tensor shows of src, turned and then scaled to whole.
func (m *item) resize(src *source, turn orient.Orientation, whole image.Rectangle) {
	filter := m.Filter
	if width, height := turn.Size(src.Width, src.Height); m.onlyPicks(width, whole.Dx()) && m.onlyPicks(height, whole.Dy()) {
		filter = Nearest // which gives the same, sooner
	}
	scaling := resample.Scaling{
		Turn: turn, Size: whole.Size(), Filter: filters[filter], Tier: tier,
		NoAntialias: filter == 0 && !m.Antialias,
		Rounded:     filter != 0 && src.holdsBytes(),
	}
	working := src.workingFormat()
	samples := resample.Source{Work: src.Work, Channels: working.Layout().Size, Floats: !src.holdsBytes()}
	if samples.Floats {
		samples.Channels /= 4
	}
	if working != src.format || src.hasBackground() {
		samples.Plan = m.plan(taskLoad, src.input)
	}

	storing := taskWriteFloatPlanes
	if scaling.Rounded {
		storing = taskWriteBytePlanes
	} else if src.bounded && scaling.Filter.Overshoots() {
		storing = taskClampFloatPlanes
	}
	store, rgb := m.plan(storing, src.input), positions(working)
	window := whole.Intersect(m.bounds()).Sub(whole.Min)
	scaling.Run(&samples, window, func(part image.Rectangle, planes [engine.MaxPlanes]engine.Plane) {
		m.run(store, part.Add(whole.Min), planes[rgb[0]], planes[rgb[1]], planes[rgb[2]])
	})
}

// onlyPicks reports whether each result along a side is just one pixel of the source.
// Without antialiasing that is so at an odd ratio, such as 1920 to 640.
func (s *Spec) onlyPicks(from, to int) bool {
	return from == to || s.Filter == 0 && !s.Antialias && from%to == 0 && from/to%2 == 1
}

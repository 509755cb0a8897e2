package pixel

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

// plans serves the calls that have no Converter.
var plans engine.Cache

// perform checks, plans and runs a task. The first images are its destinations,
// and the rest its sources.
func perform(task pixelplan.Task, s Swizzle, images []Image, destinations int, opts []Option) error {
	curve, flip, err := pixelplan.JoinOptions(opts)
	if err != nil {
		return err
	}
	var planes [1 + engine.MaxPlanes]plane
	j := job{images: images, planes: planes[:len(images)], destinations: destinations}
	if err := j.check(flip); err != nil {
		return err
	}
	if task == pixelplan.TaskWriteStencil { // which reads its destination too
		planes[1], planes[2] = planes[0], planes[1]
		j = job{images: []Image{images[0], images[0], images[1]}, planes: planes[:3], destinations: 1}
	}
	request := pixelplan.Request{Task: task, Curve: curve, Swizzle: s.sources()}
	for i := range j.images {
		if f := pixelfmt.Format(j.images[i].Format); i < destinations {
			request.To[i] = f
		} else {
			request.From[i-destinations] = f
		}
	}
	if p := plans.Find(request.Key()); p != nil {
		j.run(p)
		return nil
	}
	return j.planAndRun(&request)
}

// planAndRun keeps the large plan out of the frame of the usual call.
//
//go:noinline
func (j *job) planAndRun(request *pixelplan.Request) error {
	var p engine.Plan
	if err := request.Build(&p); err != nil {
		return err
	}
	plans.Add(request.Key(), &p)
	j.run(&p)
	return nil
}

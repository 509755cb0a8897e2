package main

import (
	"fmt"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
)

const frameWidth, frameHeight = 1920, 1080

// resize times the step from a video frame to a detector's input.
func (s *settings) resize(r *report, libraries []peer.Library, a *bench.Arena) error {
	const row, side = "1080p>planar_f32,640x640", 640
	if !s.matches(row) {
		return nil
	}
	dst, src := a.Buffers(side*side*12, frameWidth*frameHeight*3)
	bench.Picture(src, pixel.RGBUnorm8)
	picture := pixel.Image{Pix: src, Format: pixel.RGBUnorm8, Width: frameWidth, Height: frameHeight}
	tensor := tensorize.Tensor{Data: dst, Type: codec.F32, Spec: tensorize.Spec{
		Width: side, Height: side, Fit: tensorize.Stretch, Mean: bench.Mean, Std: bench.Std,
	}}
	job := peer.Job{Row: row, Work: bench.Work{Dst: dst, Src: src, Run: func() error {
		_, err := tensorize.FromImage(tensor, 0, picture)
		return err
	}}}
	others := entries(libraries, row)
	works, err := checked(job, others)
	if err != nil {
		return err
	}
	seconds, err := s.race(append(works, job)...)
	if err != nil {
		return err
	}
	ours := seconds[len(others)]
	t := r.table("resize", "1080p rgb to a normalized 640×640 tensor", "ms")
	t.row("tensorize.FromImage", fmt.Sprintf("%.2f", 1e3*ours))
	c := r.atLeast("A 1080p frame becomes a 640×640 tensor faster than by OpenCV's blobFromImage", 1)
	for i, e := range others {
		t.row(e.name+e.remark(), fmt.Sprintf("%.2f", 1e3*seconds[i]))
		c.add(e.name, seconds[i]/ours)
	}
	return nil
}

package opencl

import (
	"encoding/binary"
	"math"
	"runtime"
	"sync"

	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/device/opencl/internal/clgen"
)

// Event is a conversion in a queue. It need not be waited for: later work in
// the queue runs after it, and the garbage collector releases it.
type Event struct {
	work   *pending
	launch launch
}

// A report holds the lowest group with a rejected element, that element's place
// in the group, and then the group's source bytes.
const reportHeader = 8

// pending is what the driver uses until a conversion ends.
type pending struct {
	done   cl.Event
	count  int // elements
	shape  clgen.Shape
	report []byte
	pinner runtime.Pinner

	once   sync.Once
	status cl.Status
}

func (p *pending) finish() {
	p.once.Do(func() {
		if done := p.done; done != 0 {
			p.status = cl.API.WaitForEvents(1, &done)
			cl.API.ReleaseEvent(done)
		}
		p.pinner.Unpin()
	})
}

// release waits only if the driver has yet to write into Go's memory.
func (p *pending) release() {
	if p.report == nil {
		p.once.Do(func() { cl.API.ReleaseEvent(p.done) })
	}
	p.finish()
}

// Handle returns the cl_event, for a wait list. It is valid while e is reachable
// and until Wait returns; retain it to keep it longer.
func (e *Event) Handle() uintptr { return uintptr(e.work.done) }

// Wait blocks until the conversion has ended, and returns the number of elements
// or pixels written. Under codec.Strict, the error may be a *codec.RangeError.
func (e *Event) Wait() (int, error) {
	defer runtime.KeepAlive(e)
	p := e.work
	p.finish()
	if p.status != cl.Success {
		return 0, p.status.Err("running a conversion")
	}
	done := p.written()
	if done == p.count {
		return done, nil
	}
	w := *e.launch.Work
	if p.shape.Terms > 0 {
		// The caller may have changed its scales by now, so they are read from the upload.
		block, _ := w.Scales.Blocks(e.launch.first+done, 1)
		unpackTerms(&w.Scales, e.launch.terms, block-e.launch.firstBlock, p.shape)
	}
	_, bits := w.Bits()
	return done, w.Explainer.Explain(&w, e.launch.first+done, p.report[reportHeader+done%p.shape.Group*bits/8:])
}

// written counts the elements before a rejected one, once the work has ended.
func (p *pending) written() int {
	if p.report == nil || binary.LittleEndian.Uint32(p.report) == math.MaxUint32 {
		return p.count
	}
	return p.shape.Group*int(binary.LittleEndian.Uint32(p.report)) + int(binary.LittleEndian.Uint32(p.report[4:]))
}

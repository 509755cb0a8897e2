package opencl

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/internal/engine"
)

// launch is a work whose planes lie in two buffers.
type launch struct {
	*engine.Work
	dst, src Buffer
	// first is the index of its first element, if it is a piece of a longer row.
	first int
	// terms, and grid on the device, hold what its elements need of the scales, from
	// firstBlock on.
	terms      []byte
	grid       cl.Mem
	firstBlock int64
}

// run enqueues k over l. The caller holds q.mu.
func (q *Queue) run(k *compiled, l launch) (*Event, error) {
	switch {
	case l.dst.flags&cl.ReadOnly != 0:
		return nil, errors.New("opencl: the destination was made CL_MEM_READ_ONLY")
	case l.src.flags&cl.WriteOnly != 0:
		return nil, errors.New("opencl: the source was made CL_MEM_WRITE_ONLY")
	}
	work := &pending{shape: k.Shape, count: l.Elements()}
	if k.Terms > 0 && work.count > 0 {
		first, end := l.Scales.Blocks(l.first, work.count)
		l.terms = packTerms(&l.Scales, first, end, k.Shape)
		grid, err := q.allocate(len(l.terms), l.terms)
		if err != nil {
			return nil, err
		}
		defer cl.API.ReleaseMemObject(grid.handle) // the queue keeps it
		l.grid, l.firstBlock = grid.handle, first
	}
	var err error
	switch {
	case work.count == 0:
		err = cl.API.EnqueueBarrierWithWaitList(q.handle, 0, nil, &work.done).Err("marking the queue")
	case k.Rejects:
		err = q.runRejecting(k, l, work)
	default:
		err = q.pass(k, l, 0, 0, &work.done)
	}
	if err == nil && q.outOfOrder {
		// The caller's next command then sees the result, as in any other queue.
		err = cl.API.EnqueueBarrierWithWaitList(q.handle, 0, nil, nil).Err("marking the queue")
	}
	if err == nil {
		err = cl.API.Flush(q.handle).Err("starting the queue")
	}
	if err != nil {
		work.finish()
		return nil, err
	}
	e := &Event{work, l}
	runtime.AddCleanup(e, func(p *pending) { go p.release() }, work)
	return e, nil
}

func (q *Queue) runRejecting(k *compiled, l launch, work *pending) error {
	if limit := int64(math.MaxUint32) * int64(k.Group); int64(l.Width) > limit {
		return fmt.Errorf("opencl: a strict conversion takes at most %d elements at once: enqueue sections of the buffers", limit)
	}
	work.report = bytes.Repeat([]byte{0xff}, reportHeader+k.Group*k.SrcBits/8)
	report, err := q.allocate(len(work.report), work.report)
	if err != nil {
		return err
	}
	defer cl.API.ReleaseMemObject(report.handle)
	for _, searching := range []int64{1, 0} {
		if err := q.pass(k, l, report.handle, searching, nil); err != nil {
			return err
		}
	}
	work.pinner.Pin(&work.report[0])
	return q.inOrder("reading where a conversion stopped", func() cl.Status {
		return cl.API.EnqueueReadBuffer(q.handle, report.handle, 0, 0, uintptr(len(work.report)), work.report, 0, nil, &work.done)
	})
}

// pass sets the arguments of the kernel in entry.cl, which all have 64 bits,
// and enqueues it.
func (q *Queue) pass(k *compiled, l launch, report cl.Mem, searching int64, done *cl.Event) error {
	side := func(b Buffer, p *engine.Plane) []int64 {
		handle, offset := b.handle, b.offset
		// OpenCL does not define a kernel that takes both a buffer and its own
		// sub-buffer, or two sub-buffers that overlap. Those that lie apart stay as
		// they are, since another queue may be at work on a third.
		if l.dst.handle != l.src.handle && l.dst.extent.Overlaps(l.src.extent) {
			handle, offset = cl.Mem(b.extent.Handle), b.place().Offset
		}
		return []int64{int64(handle), int64(offset + p.Start), int64(p.Pitch), int64(p.SlicePitch)}
	}
	s := &l.Scales
	keepsInf := int64(0)
	if s.KeepsInf {
		keepsInf = 1
	}
	src, srcStep := walk(l.Work, k.SrcBits/8)
	args := slices.Concat(side(l.dst, &l.Dst[0]), side(l.src, &src), []int64{
		int64(srcStep), int64(l.Width), int64(report), searching,
		int64(l.grid), l.firstBlock, s.Offset + int64(l.first), s.Columns, s.BlockRows, s.BlockColumns, s.Across, keepsInf,
	})
	for i := range args {
		if err := cl.API.SetKernelArg(k.handle, uint32(i), 8, &args[i]).Err("passing a buffer to a kernel"); err != nil {
			return err
		}
	}
	workGroups := (l.Width-1)/(k.Group*k.workGroup) + 1
	global := cl.Size3{uintptr(workGroups * k.workGroup), uintptr(l.Height), uintptr(max(l.Depth, 1))}
	return q.inOrder("enqueueing a kernel", func() cl.Status {
		return cl.API.EnqueueNDRangeKernel(q.handle, k.handle, 3, nil, &global, &cl.Size3{uintptr(k.workGroup), 1, 1}, 0, nil, done)
	})
}

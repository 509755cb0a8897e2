package opencl

import (
	"cmp"
	"errors"
	"sync"

	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/internal/engine"
)

// ErrClosed means that a queue or a buffer was used after Close.
var ErrClosed = errors.New("opencl: the queue or buffer is closed")

// Queue runs conversions on one device. Each runs after everything that is
// already in the queue. A Queue is safe for concurrent use.
type Queue struct {
	info        Info
	context     cl.Context
	ownsContext bool
	outOfOrder  bool
	pieceBytes  int // of host memory that is on the device at once, each way

	// mu guards what follows, the arguments of kernels and the handles of buffers.
	mu      sync.Mutex
	handle  cl.Queue
	kernels map[*engine.Plan]*compiled
}

// Open makes a context and a queue on one of [Devices].
func Open(d Info) (*Queue, error) {
	if err := d.usable(); err != nil {
		return nil, err
	}
	q := newQueue(d)
	var status cl.Status
	cl.KeepSignals(func() {
		q.context = cl.API.CreateContext([]uintptr{cl.ContextPlatform, uintptr(d.platform), 0}, 1, &d.id, 0, 0, &status)
		if status != cl.Success {
			return
		}
		q.handle = cl.API.CreateCommandQueue(q.context, d.id, 0, &status)
		if status != cl.Success {
			cl.API.ReleaseContext(q.context)
		}
	})
	if status != cl.Success {
		return nil, status.Err("opening " + d.String())
	}
	q.ownsContext = true
	return q, nil
}

// Adopt runs conversions on the caller's own cl_command_queue, in order or out
// of order. The queue stays the caller's: Close gives up only the reference
// that Adopt takes.
func Adopt(queue uintptr) (*Queue, error) {
	if err := load(); err != nil {
		return nil, err
	}
	info := cl.Info[cl.Queue]{Get: cl.API.GetCommandQueueInfo, Of: cl.Queue(queue)}
	id, context, properties := info.Number(cl.QueueDevice), info.Number(cl.QueueContext), info.Number(cl.QueueProperties)
	if info.Status != cl.Success {
		return nil, info.Status.Err("adopting a queue")
	}
	d, err := describe(cl.Device(id))
	if err := cmp.Or(err, d.usable()); err != nil {
		return nil, err
	}
	if err := cl.API.RetainCommandQueue(info.Of).Err("adopting a queue"); err != nil {
		return nil, err
	}
	q := newQueue(d)
	q.handle, q.context, q.outOfOrder = info.Of, cl.Context(context), properties&cl.OutOfOrder != 0
	return q, nil
}

func newQueue(d Info) *Queue {
	const largestPiece = 64 << 20
	return &Queue{info: d, pieceBytes: int(min(largestPiece, d.MaxBuffer/2)), kernels: map[*engine.Plan]*compiled{}}
}

// Info describes the queue's device.
func (q *Queue) Info() Info { return q.info }

// Handle returns the cl_command_queue, which is valid until Close.
func (q *Queue) Handle() uintptr {
	q.mu.Lock()
	defer q.mu.Unlock()
	return uintptr(q.handle)
}

// Close releases the queue and its compiled kernels. Work in the queue still
// runs. Buffers are closed on their own, before or after.
func (q *Queue) Close() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.handle == 0 {
		return nil
	}
	for _, k := range q.kernels {
		cl.API.ReleaseKernel(k.handle)
	}
	status := cl.API.ReleaseCommandQueue(q.handle)
	if q.ownsContext {
		cl.API.ReleaseContext(q.context)
	}
	q.handle, q.kernels = 0, nil
	return status.Err("closing a queue")
}

// locked runs do while the queue and the buffers are open and stay so.
func locked[Result any](q *Queue, do func() (Result, error), buffers ...Buffer) (none Result, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.handle == 0 {
		return none, ErrClosed
	}
	for _, b := range buffers {
		switch {
		case b.memory == nil:
			return none, errors.New("opencl: the Buffer is the zero value: get one from NewBuffer, Upload or AdoptBuffer")
		case b.queue != q:
			return none, errors.New("opencl: the buffer belongs to another Queue: pass its Handle to this one's AdoptBuffer")
		case b.handle == 0:
			return none, ErrClosed
		}
	}
	return do()
}

// inOrder enqueues a command behind all earlier ones, on any kind of queue.
func (q *Queue) inOrder(doing string, enqueue func() cl.Status) error {
	if q.outOfOrder {
		if err := cl.API.EnqueueBarrierWithWaitList(q.handle, 0, nil, nil).Err(doing); err != nil {
			return err
		}
	}
	return enqueue().Err(doing)
}

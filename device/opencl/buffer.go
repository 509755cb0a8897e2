package opencl

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/words"
)

// Buffer is a run of bytes in a device's memory. Like a slice, it is a view:
// its copies and sections share the bytes, and closing one closes them all.
type Buffer struct {
	*memory
	offset, size int
}

// memory is one reference to a cl_mem.
type memory struct {
	queue  *Queue
	handle cl.Mem
	flags  uint64
	// extent is where the cl_mem lies: for a sub-buffer, in the buffer that it was cut from.
	extent engine.Memory
}

// NewBuffer allocates size bytes, whose contents are unspecified.
func (q *Queue) NewBuffer(size int) (Buffer, error) {
	return locked(q, func() (Buffer, error) { return q.allocate(size, nil) })
}

// Upload returns a new buffer that holds a copy of data.
func (q *Queue) Upload(data []byte) (Buffer, error) {
	return locked(q, func() (Buffer, error) { return q.allocate(len(data), data) })
}

func (q *Queue) allocate(size int, contents []byte) (Buffer, error) {
	if size < 0 || int64(size) > q.info.MaxBuffer {
		return Buffer{}, fmt.Errorf("opencl: a buffer on %v holds 0 to %d bytes, not %d", q.info, q.info.MaxBuffer, size)
	}
	flags := uint64(cl.ReadWrite | cl.CopyHostPtr)
	if len(contents) == 0 {
		flags, contents = cl.ReadWrite, nil
	}
	var status cl.Status
	handle := cl.API.CreateBuffer(q.context, flags, uintptr(max(size, 1)), contents, &status) // OpenCL has no empty buffers
	if status != cl.Success {
		return Buffer{}, status.Err("allocating " + words.Count(size, "byte"))
	}
	return Buffer{memory: &memory{queue: q, handle: handle, extent: engine.Memory{Handle: uintptr(handle), Size: size}}, size: size}, nil
}

// AdoptBuffer views the caller's own cl_mem, which must be a buffer in the
// queue's context. It stays the caller's: Close gives up only the reference
// that AdoptBuffer takes.
func (q *Queue) AdoptBuffer(mem uintptr) (Buffer, error) {
	return locked(q, func() (Buffer, error) {
		info := cl.Info[cl.Mem]{Get: cl.API.GetMemObjectInfo, Of: cl.Mem(mem)}
		m := &memory{queue: q, handle: info.Of, flags: info.Number(cl.MemFlags), extent: engine.Memory{
			Handle: cmp.Or(uintptr(info.Number(cl.MemParent)), mem), Offset: int(info.Number(cl.MemOffset)), Size: int(info.Number(cl.MemSize)),
		}}
		kind, context := info.Number(cl.MemType), info.Number(cl.MemContext)
		switch {
		case info.Status != cl.Success:
			return Buffer{}, info.Status.Err("adopting a buffer")
		case kind != cl.MemObjectBuffer:
			return Buffer{}, errors.New("opencl: the cl_mem is not a buffer: copy an image to one with clEnqueueCopyImageToBuffer")
		case cl.Context(context) != q.context:
			return Buffer{}, errors.New("opencl: the cl_mem belongs to another context: adopt a queue of that context")
		}
		if err := cl.API.RetainMemObject(m.handle).Err("adopting a buffer"); err != nil {
			return Buffer{}, err
		}
		return Buffer{memory: m, size: m.extent.Size}, nil
	})
}

// Size returns the length in bytes.
func (b Buffer) Size() int { return b.size }

// Section returns size bytes of b, from offset on. They need no alignment.
func (b Buffer) Section(offset, size int) (Buffer, error) {
	if offset < 0 || size < 0 || size > b.size-offset {
		return Buffer{}, fmt.Errorf("opencl: a section of %s at offset %d lies outside a buffer of %d", words.Count(size, "byte"), offset, b.size)
	}
	return Buffer{b.memory, b.offset + offset, size}, nil
}

// Handle returns the cl_mem, which is valid until Close, and where b starts in it.
func (b Buffer) Handle() (mem uintptr, offset int) {
	if b.memory == nil {
		return 0, 0
	}
	b.queue.mu.Lock()
	defer b.queue.mu.Unlock()
	return uintptr(b.handle), b.offset
}

// CopyTo fills dst from the start of b, once the work in the queue is done.
func (b Buffer) CopyTo(dst []byte) error { return b.transfer(cl.API.EnqueueReadBuffer, dst) }

// CopyFrom writes src at the start of b, once the work in the queue is done.
func (b Buffer) CopyFrom(src []byte) error { return b.transfer(cl.API.EnqueueWriteBuffer, src) }

func (b Buffer) transfer(move cl.TransferFunc, host []byte) error {
	if _, err := b.Section(0, len(host)); err != nil || len(host) == 0 {
		return err
	}
	q := b.queue
	_, err := locked(q, func() (int, error) {
		return len(host), q.inOrder("copying between the host and a buffer", func() cl.Status {
			return move(q.handle, b.handle, cl.Blocking, uintptr(b.offset), uintptr(len(host)), host, 0, nil, nil)
		})
	}, b)
	return err
}

// Close releases the memory, once the work in the queue no longer needs it.
func (b Buffer) Close() error {
	if b.memory == nil {
		return nil
	}
	b.queue.mu.Lock()
	defer b.queue.mu.Unlock()
	if b.handle == 0 {
		return nil
	}
	status := cl.API.ReleaseMemObject(b.handle)
	b.handle = 0
	return status.Err("closing a buffer")
}

// place describes b to the checks.
func (b Buffer) place() engine.Memory {
	return engine.Memory{Size: b.size, Handle: b.extent.Handle, Offset: b.extent.Offset + b.offset}
}

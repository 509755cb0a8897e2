// Package cl binds the calls of OpenCL 1.2 that bufcast makes. The library is
// loaded at run time, without cgo.
package cl

import (
	"fmt"
	"sync"
)

// Handles of OpenCL's objects.
type (
	// Platform is a cl_platform_id.
	Platform uintptr
	// Device is a cl_device_id.
	Device uintptr
	// Context is a cl_context.
	Context uintptr
	// Queue is a cl_command_queue.
	Queue uintptr
	// Mem is a cl_mem.
	Mem uintptr
	// Program is a cl_program.
	Program uintptr
	// Kernel is a cl_kernel.
	Kernel uintptr
	// Event is a cl_event.
	Event uintptr
)

// Size3 is three size_t.
type Size3 [3]uintptr

// API holds the library's functions, under their C names without "cl". They are
// nil until [Load] succeeds.
var API struct {
	GetPlatformIDs  func(room uint32, platforms []Platform, count *uint32) Status
	GetPlatformInfo InfoFunc[Platform]
	GetDeviceIDs    func(p Platform, types uint64, room uint32, devices []Device, count *uint32) Status
	GetDeviceInfo   InfoFunc[Device]

	CreateContext  func(properties []uintptr, count uint32, d *Device, notify, data uintptr, s *Status) Context
	ReleaseContext func(Context) Status

	CreateCommandQueue  func(c Context, d Device, properties uint64, s *Status) Queue
	GetCommandQueueInfo InfoFunc[Queue]
	RetainCommandQueue  func(Queue) Status
	ReleaseCommandQueue func(Queue) Status
	Flush               func(Queue) Status

	CreateBuffer     func(c Context, flags uint64, size uintptr, host []byte, s *Status) Mem
	CreateSubBuffer  func(m Mem, flags uint64, kind uint32, region *[2]uintptr, s *Status) Mem // for tests
	GetMemObjectInfo InfoFunc[Mem]
	RetainMemObject  func(Mem) Status
	ReleaseMemObject func(Mem) Status

	CreateProgramWithSource func(c Context, count uint32, text **byte, length *uintptr, s *Status) Program
	BuildProgram            func(p Program, count uint32, d *Device, options string, notify, data uintptr) Status
	GetProgramBuildInfo     func(p Program, d Device, name uint32, room uintptr, value []byte, size *uintptr) Status
	ReleaseProgram          func(Program) Status

	CreateKernel           func(p Program, name string, s *Status) Kernel
	GetKernelWorkGroupInfo func(k Kernel, d Device, name uint32, room uintptr, value []byte, size *uintptr) Status
	SetKernelArg           func(k Kernel, index uint32, size uintptr, value *int64) Status
	ReleaseKernel          func(Kernel) Status

	EnqueueNDRangeKernel       func(q Queue, k Kernel, dimensions uint32, offset, global, local *Size3, waits uint32, after, done *Event) Status
	EnqueueReadBuffer          TransferFunc
	EnqueueWriteBuffer         TransferFunc
	EnqueueReadBufferRect      RectFunc
	EnqueueWriteBufferRect     RectFunc
	EnqueueCopyBuffer          func(q Queue, src, dst Mem, srcOffset, dstOffset, size uintptr, waits uint32, after, done *Event) Status
	EnqueueBarrierWithWaitList func(q Queue, waits uint32, after, done *Event) Status

	WaitForEvents func(count uint32, events *Event) Status
	ReleaseEvent  func(Event) Status
}

// TransferFunc moves bytes between a buffer and the host.
type TransferFunc func(q Queue, m Mem, blocking uint32, offset, size uintptr, host []byte, waits uint32, after, done *Event) Status

// RectFunc moves pitched rows between a buffer and the host.
type RectFunc func(q Queue, m Mem, blocking uint32, origin, hostOrigin, region *Size3,
	rowPitch, slicePitch, hostRowPitch, hostSlicePitch uintptr, host []byte, waits uint32, after, done *Event) Status

// Load opens the library and binds its functions, once.
var Load = sync.OnceValue(load)

// Status is a cl_int result.
type Status int32

// The results that are not failures of a call.
const (
	Success          Status = 0
	DeviceNotFound   Status = -1
	PlatformNotFound Status = -1001
)

var statusNames = map[Status]string{
	-2: "CL_DEVICE_NOT_AVAILABLE", -3: "CL_COMPILER_NOT_AVAILABLE", -4: "CL_MEM_OBJECT_ALLOCATION_FAILURE",
	-5: "CL_OUT_OF_RESOURCES", -6: "CL_OUT_OF_HOST_MEMORY", -11: "CL_BUILD_PROGRAM_FAILURE",
	-14: "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", -30: "CL_INVALID_VALUE", -33: "CL_INVALID_DEVICE",
	-34: "CL_INVALID_CONTEXT", -36: "CL_INVALID_COMMAND_QUEUE", -38: "CL_INVALID_MEM_OBJECT",
	-54: "CL_INVALID_WORK_GROUP_SIZE", -58: "CL_INVALID_EVENT", -59: "CL_INVALID_OPERATION",
	-61: "CL_INVALID_BUFFER_SIZE", -63: "CL_INVALID_GLOBAL_WORK_SIZE",
}

// Err returns nil for Success, or an error that says what was being done.
func (s Status) Err(doing string) error {
	if s == Success {
		return nil
	}
	if name, ok := statusNames[s]; ok {
		return fmt.Errorf("opencl: %s: %s", doing, name)
	}
	return fmt.Errorf("opencl: %s: error %d", doing, s)
}

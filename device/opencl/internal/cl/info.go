package cl

import (
	"encoding/binary"
	"strings"
)

// Names of properties, and their values, from CL/cl.h.
const (
	PlatformName    = 0x0902
	ContextPlatform = 0x1084

	DeviceType              = 0x1000
	DeviceMaxComputeUnits   = 0x1002
	DeviceMaxMemAllocSize   = 0x1010
	DeviceSingleFPConfig    = 0x101b
	DeviceGlobalMemSize     = 0x101f
	DeviceEndianLittle      = 0x1026
	DeviceCompilerAvailable = 0x1028
	DeviceName              = 0x102b
	DeviceVendor            = 0x102c
	DeviceProfile           = 0x102e
	DeviceVersion           = 0x102f
	DeviceExtensions        = 0x1030
	DevicePlatform          = 0x1031
	DeviceHostUnifiedMemory = 0x1035

	TypeCPU = 1 << 1
	TypeGPU = 1 << 2
	TypeAll = 0xffffffff

	FPDenorm                 = 1 << 0
	FPInfNaN                 = 1 << 1
	FPRoundToNearest         = 1 << 2
	FPCorrectlyRoundedDivide = 1 << 7

	QueueContext    = 0x1090
	QueueDevice     = 0x1091
	QueueProperties = 0x1093
	OutOfOrder      = 1 << 0

	MemType         = 0x1100
	MemFlags        = 0x1101
	MemSize         = 0x1102
	MemContext      = 0x1106
	MemParent       = 0x1107
	MemOffset       = 0x1108
	MemObjectBuffer = 0x10f0
	ReadWrite       = 1 << 0
	WriteOnly       = 1 << 1
	ReadOnly        = 1 << 2
	CopyHostPtr     = 1 << 5

	ProgramBuildLog     = 0x1183
	KernelWorkGroupSize = 0x11b0

	Blocking = 1
)

// InfoFunc is the shape of OpenCL's calls that read a property.
type InfoFunc[Handle ~uintptr] func(h Handle, name uint32, room uintptr, value []byte, size *uintptr) Status

// Info reads the properties of one object, and keeps the first failure.
type Info[Handle ~uintptr] struct {
	Get    InfoFunc[Handle]
	Of     Handle
	Status Status
}

// Number reads an integer or a handle. Every supported host is little-endian.
func (i *Info[Handle]) Number(name uint32) uint64 {
	var value [8]byte
	i.read(name, value[:], nil)
	return binary.LittleEndian.Uint64(value[:])
}

// Text reads a string.
func (i *Info[Handle]) Text(name uint32) string {
	var size uintptr
	i.read(name, nil, &size)
	value := make([]byte, size+1)
	i.read(name, value, nil)
	return strings.Trim(string(value), "\x00 \n")
}

func (i *Info[Handle]) read(name uint32, value []byte, size *uintptr) {
	if i.Status == Success {
		i.Status = i.Get(i.Of, name, uintptr(len(value)), value, size)
	}
}

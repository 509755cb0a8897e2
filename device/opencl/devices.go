package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/opencl/internal/cl"
)

var (
	// ErrNoDriver means that the OpenCL library is missing or finds no driver.
	ErrNoDriver = errors.New("opencl: no driver")
	// ErrNoDevice means that no device is of the kind asked for.
	ErrNoDevice = errors.New("opencl: no matching device")
	// ErrInexact means that a device could not give the bits that the CPU gives.
	ErrInexact = errors.New("opencl: the device cannot be exact")
)

// Kind is a kind of device.
type Kind string

// The kinds. A GPU is integrated if it shares the host's memory.
const (
	DiscreteGPU   Kind = "discrete GPU"
	IntegratedGPU Kind = "integrated GPU"
	CPU           Kind = "CPU"
	Accelerator   Kind = "accelerator"
)

// Info describes a device.
type Info struct {
	Name, Vendor, Platform, Version string

	Kind         Kind
	ComputeUnits int
	Memory       int64 // bytes
	MaxBuffer    int64 // bytes in one allocation
	// Luma and premultiplying need Subnormals, except between most 8-bit formats.
	// Undoing premultiplication needs ExactDivision as well. Nothing else needs either.
	Subnormals, ExactDivision bool
	// Doubles are needed to scale f64, and integers of more than 24 bits.
	Doubles bool

	id       cl.Device
	platform cl.Platform
	lacks    []string // what every conversion needs
}

// String returns the device's name and kind.
func (d Info) String() string { return fmt.Sprintf("%q (%s)", d.Name, d.Kind) }

// Devices lists the devices of every driver.
//
// Some drivers replace Go's signal handlers when they start, and Devices puts
// them back. Call it before any other OpenCL binding in the same process.
func Devices() (all []Info, err error) {
	if err := load(); err != nil {
		return nil, err
	}
	cl.KeepSignals(func() { all, err = listDevices() })
	return all, err
}

func load() error {
	if err := cl.Load(); err != nil {
		return fmt.Errorf("%w: %w; install the GPU's OpenCL driver, or use device.CPU", ErrNoDriver, err)
	}
	return nil
}

func listDevices() ([]Info, error) {
	platforms, status := list(cl.API.GetPlatformIDs)
	if status == cl.PlatformNotFound || status == cl.Success && len(platforms) == 0 {
		return nil, fmt.Errorf("%w: the OpenCL library found none; install the GPU's OpenCL driver, or use device.CPU", ErrNoDriver)
	}
	var all []Info
	failure := status.Err("listing drivers")
	for _, platform := range platforms {
		ids, status := list(func(room uint32, ids []cl.Device, count *uint32) cl.Status {
			return cl.API.GetDeviceIDs(platform, cl.TypeAll, room, ids, count)
		})
		if status != cl.DeviceNotFound {
			failure = errors.Join(failure, status.Err("listing devices"))
		}
		for _, id := range ids {
			d, err := describe(id)
			failure = errors.Join(failure, err)
			if err == nil {
				all = append(all, d)
			}
		}
	}
	if len(all) == 0 {
		return nil, failure
	}
	return all, nil // one broken driver must not hide the devices of the others
}

// list asks for a count and then for the handles.
func list[Handle ~uintptr](get func(room uint32, handles []Handle, count *uint32) cl.Status) ([]Handle, cl.Status) {
	var count uint32
	if status := get(0, nil, &count); status != cl.Success || count == 0 {
		return nil, status
	}
	handles := make([]Handle, count)
	if status := get(count, handles, nil); status != cl.Success {
		return nil, status
	}
	return handles, cl.Success
}

func describe(id cl.Device) (Info, error) {
	info := cl.Info[cl.Device]{Get: cl.API.GetDeviceInfo, Of: id}
	floats := info.Number(cl.DeviceSingleFPConfig)
	d := Info{
		Name: info.Text(cl.DeviceName), Vendor: info.Text(cl.DeviceVendor), Version: info.Text(cl.DeviceVersion),
		ComputeUnits: int(info.Number(cl.DeviceMaxComputeUnits)),
		Memory:       int64(info.Number(cl.DeviceGlobalMemSize)), MaxBuffer: int64(info.Number(cl.DeviceMaxMemAllocSize)),
		Subnormals: floats&cl.FPDenorm != 0, ExactDivision: floats&cl.FPCorrectlyRoundedDivide != 0,
		Doubles: slices.Contains(strings.Fields(info.Text(cl.DeviceExtensions)), "cl_khr_fp64"),
		id:      id, platform: cl.Platform(info.Number(cl.DevicePlatform)),
	}
	switch types := info.Number(cl.DeviceType); {
	case types&cl.TypeGPU != 0 && info.Number(cl.DeviceHostUnifiedMemory) != 0:
		d.Kind = IntegratedGPU
	case types&cl.TypeGPU != 0:
		d.Kind = DiscreteGPU
	case types&cl.TypeCPU != 0:
		d.Kind = CPU
	default:
		d.Kind = Accelerator
	}
	require := func(has bool, what string) {
		if !has {
			d.lacks = append(d.lacks, what)
		}
	}
	require(!strings.HasPrefix(d.Version, "OpenCL 1.0") && !strings.HasPrefix(d.Version, "OpenCL 1.1"), "OpenCL 1.2")
	require(info.Number(cl.DeviceCompilerAvailable) != 0, "a compiler")
	require(info.Number(cl.DeviceEndianLittle) != 0, "little-endian memory")
	require(floats&cl.FPRoundToNearest != 0, "rounding to nearest")
	require(floats&cl.FPInfNaN != 0, "Inf and NaN")
	require(info.Text(cl.DeviceProfile) == "FULL_PROFILE" || strings.Contains(info.Text(cl.DeviceExtensions), "cles_khr_int64"), "64-bit integers")
	if info.Status != cl.Success {
		return Info{}, info.Status.Err("describing a device")
	}
	platform := cl.Info[cl.Platform]{Get: cl.API.GetPlatformInfo, Of: d.platform}
	d.Platform = platform.Text(cl.PlatformName)
	return d, platform.Status.Err("describing a driver")
}

func (d Info) usable() error {
	switch {
	case d.id == 0:
		return fmt.Errorf("%w: open an Info that Devices returned", ErrNoDevice)
	case len(d.lacks) > 0:
		return fmt.Errorf("%w: %v lacks %s; use another device", ErrInexact, d, strings.Join(d.lacks, " and "))
	}
	return nil
}

// OpenGPU opens the first GPU.
func OpenGPU() (*Queue, error) { return openFirst(DiscreteGPU, IntegratedGPU) }

// OpenPreferred opens the first discrete GPU for [device.HighPerformance], or
// the first integrated one for [device.MinimumPower]. It takes no other kind in
// its place.
func OpenPreferred(p device.Preference) (*Queue, error) {
	switch p {
	case device.HighPerformance:
		return openFirst(DiscreteGPU)
	case device.MinimumPower:
		return openFirst(IntegratedGPU)
	}
	return nil, fmt.Errorf("%v is not a preference: choose HighPerformance or MinimumPower", p)
}

func openFirst(kinds ...Kind) (*Queue, error) {
	all, err := Devices()
	if err != nil {
		return nil, err
	}
	d, err := first(all, kinds...)
	if err != nil {
		return nil, err
	}
	return Open(d)
}

func first(all []Info, kinds ...Kind) (Info, error) {
	for _, d := range all {
		if slices.Contains(kinds, d.Kind) {
			return d, nil
		}
	}
	wanted := string(kinds[0])
	if len(kinds) > 1 {
		wanted = "GPU"
	}
	return Info{}, fmt.Errorf("%w: there is no %s among %v; open a listed device, or use device.CPU", ErrNoDevice, wanted, all)
}

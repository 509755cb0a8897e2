package oracle

/*
#cgo LDFLAGS: -lOpenCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <string.h>

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static const char *source =
	"#define PAIR(s, T) \\\n"
	"kernel void read_##s(read_only image2d_t m, global T *v) { int x = get_global_id(0); v[x] = read_image##s(m, (int2)(x, 0)); } \\\n"
	"kernel void write_##s(write_only image2d_t m, global T *v) { int x = get_global_id(0); write_image##s(m, (int2)(x, 0), v[x]); }\n"
	"PAIR(f, float4) PAIR(i, int4) PAIR(ui, uint4)\n";

static cl_int open_device(void) {
	cl_platform_id platforms[16];
	cl_uint count;
	cl_int err = clGetPlatformIDs(16, platforms, &count);
	for (cl_uint i = 0; !err && i < count && i < 16; i++) {
		char name[256] = "";
		clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
		if (strcmp(name, "Portable Computing Language")) continue;
		cl_device_id device;
		err = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
		if (!err) context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
		if (!err) queue = clCreateCommandQueue(context, device, 0, &err);
		if (!err) program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
		return err ? err : clBuildProgram(program, 1, &device, "", NULL, NULL);
	}
	return err ? err : CL_INVALID_PLATFORM;
}

// PoCL replaces signal handlers that Go needs.
static cl_int open_pocl(void) {
	struct sigaction saved[32];
	for (int s = 1; s < 32; s++) sigaction(s, NULL, &saved[s]);
	cl_int err = open_device();
	for (int s = 1; s < 32; s++) sigaction(s, &saved[s], NULL);
	return err;
}

static cl_uint list_formats(cl_image_format *formats, cl_uint room) {
	cl_uint count = 0;
	clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, room, formats, &count);
	return count < room ? count : room;
}

// run passes one row of n pixels and n four-channel values to a kernel, and copies both back.
static cl_int run(const char *name, cl_image_format format, void *pixels, void *values, size_t n) {
	cl_int err;
	cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = n, .image_height = 1};
	size_t origin[3] = {0}, region[3] = {n, 1, 1}, group = 1;
	cl_mem buffer = NULL, image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &desc, pixels, &err);
	cl_kernel kernel = NULL;
	if (!err) buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 16 * n, values, &err);
	if (!err) kernel = clCreateKernel(program, name, &err);
	if (!err) err = clSetKernelArg(kernel, 0, sizeof image, &image);
	if (!err) err = clSetKernelArg(kernel, 1, sizeof buffer, &buffer);
	if (!err) err = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, &group, 0, NULL, NULL);
	if (!err) err = clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL);
	if (!err) err = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 16 * n, values, 0, NULL, NULL);
	if (kernel) clReleaseKernel(kernel);
	if (buffer) clReleaseMemObject(buffer);
	if (image) clReleaseMemObject(image);
	return err;
}
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/bufcast/bufcast/pixel"
)

// openPoCL returns the image formats that PoCL supports.
func openPoCL() ([]pixel.CLFormat, error) {
	if code := C.open_pocl(); code != 0 {
		return nil, fmt.Errorf("cannot open PoCL (error %d): install pocl-opencl-icd", code)
	}
	var list [256]C.cl_image_format
	var formats []pixel.CLFormat
	for _, f := range list[:C.list_formats(&list[0], C.cl_uint(len(list)))] {
		formats = append(formats, pixel.CLFormat{Order: pixel.CLOrder(f.image_channel_order), Type: pixel.CLType(f.image_channel_data_type)})
	}
	return formats, nil
}

// runKernel fills values from pixels (read_f, read_i, read_ui) or pixels from
// values (write_f, write_i, write_ui).
func runKernel(name string, f pixel.CLFormat, pixels, values []byte) error {
	format := C.cl_image_format{C.cl_channel_order(f.Order), C.cl_channel_type(f.Type)}
	cName := append([]byte(name), 0)
	code := C.run((*C.char)(unsafe.Pointer(&cName[0])), format, unsafe.Pointer(&pixels[0]), unsafe.Pointer(&values[0]), C.size_t(len(values)/16))
	if code != 0 {
		return fmt.Errorf("%s on %s: OpenCL error %d", name, f, code)
	}
	return nil
}

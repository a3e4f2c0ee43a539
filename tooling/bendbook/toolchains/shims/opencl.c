/* Linked into C programs that use OpenCL, whose calls to three functions are renamed to these.
   Whatever type of device a program asks for, it is offered its lane's; each launch is logged. */
#undef clGetDeviceIDs
#undef clCreateContextFromType
#undef clEnqueueNDRangeKernel

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_device_type lane_type(void) {
    const char *kind = getenv("BENDBOOK_DEVICE");
    return kind && !strcmp(kind, "cpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

cl_int bendbook_clGetDeviceIDs(cl_platform_id platform, cl_device_type asked, cl_uint room,
                               cl_device_id *devices, cl_uint *found) {
    (void)asked;
    return clGetDeviceIDs(platform, lane_type(), room, devices, found);
}

cl_context bendbook_clCreateContextFromType(
    const cl_context_properties *properties, cl_device_type asked,
    void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data, cl_int *error) {
    (void)asked;
    return clCreateContextFromType(properties, lane_type(), notify, data, error);
}

static void log_launch(cl_command_queue queue) {
    static FILE *log;
    const char *path = getenv("BENDBOOK_LAUNCH_LOG");
    if (!log && !(path && (log = fopen(path, "a")))) return;
    cl_device_id device = NULL;
    cl_device_type type = 0;
    char name[256] = "";
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    fprintf(log, "%s %s\n", type & CL_DEVICE_TYPE_CPU ? "cpu" : type & CL_DEVICE_TYPE_GPU ? "gpu" : "???", name);
    fflush(log);
}

cl_int bendbook_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                       const size_t *offset, const size_t *global, const size_t *local,
                                       cl_uint waiting, const cl_event *wait_for, cl_event *event) {
    cl_int status =
        clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waiting, wait_for, event);
    if (status == CL_SUCCESS) log_launch(queue);
    return status;
}

/* Linked into C programs that use OpenCL, whose calls to a few functions are renamed to these. Whatever type of
   device a program asks for, it is offered its lane's. Each launch is logged, and timed by the driver's profiling. */
#undef clGetDeviceIDs
#undef clCreateContextFromType
#undef clCreateCommandQueue
#undef clCreateCommandQueueWithProperties
#undef clEnqueueNDRangeKernel

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_SILENCE_DEPRECATION
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif
#include <string.h>

#include "log.h"

static cl_event events[MOST_TIMED_LAUNCHES];
static long event_count;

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

cl_command_queue bendbook_clCreateCommandQueue(cl_context context, cl_device_id device,
                                               cl_command_queue_properties properties, cl_int *error) {
    return clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error);
}

#ifndef __APPLE__
cl_command_queue bendbook_clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                             const cl_queue_properties *asked, cl_int *error) {
    cl_queue_properties properties[64] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    for (int count = 2; asked && *asked && count < 62; asked += 2) {
        if (asked[0] == CL_QUEUE_PROPERTIES) {
            properties[1] |= asked[1];
        } else {
            properties[count++] = asked[0];
            properties[count++] = asked[1];
        }
    }
    return clCreateCommandQueueWithProperties(context, device, properties, error);
}
#endif

/* The driver has no times for a kernel that has not ended. */
static void log_events(void) {
    cl_ulong start, end, nanoseconds = 0;
    if (event_count > MOST_TIMED_LAUNCHES) return;
    for (cl_event *event = events; event < events + event_count; event++) {
        if (clGetEventProfilingInfo(*event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL)
            || clGetEventProfilingInfo(*event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
            return;
        nanoseconds += end - start;
    }
    log_seconds(event_count, (double)nanoseconds / 1e9);
}

static void log_device(cl_command_queue queue) {
    cl_device_id device = NULL;
    cl_device_type type = 0;
    char name[256] = "";
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    log_launch(type & CL_DEVICE_TYPE_CPU ? "cpu" : type & CL_DEVICE_TYPE_GPU ? "gpu" : "???", name);
}

cl_int bendbook_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                       const size_t *offset, const size_t *global, const size_t *local,
                                       cl_uint waiting, const cl_event *wait_for, cl_event *wanted) {
    cl_event event;
    cl_int status = clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waiting, wait_for, &event);
    if (status != CL_SUCCESS) return status;
    if (wanted) clRetainEvent(*wanted = event);
    long index = __atomic_fetch_add(&event_count, 1, __ATOMIC_RELAXED);
    if (index < MOST_TIMED_LAUNCHES) events[index] = event;
    else clReleaseEvent(event);
    if (!index) atexit(log_events);
    log_device(queue);
    return status;
}

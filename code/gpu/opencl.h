/* The host's side of an OpenCL program: a device, a kernel, and launches that are waited for. */
#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

static cl_context context;
static cl_command_queue queue;

static void check(cl_int status, const char *what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "%s failed with status %d\n", what, status);
    exit(1);
}

/* A GPU if there is one, and otherwise whatever there is. */
static cl_device_id find_device(void) {
    cl_platform_id platforms[16];
    cl_device_id device = NULL;
    cl_uint count = 0;
    check(clGetPlatformIDs(16, platforms, &count), "looking for a driver");
    for (cl_uint i = 0; i < 2 * count && !device; i++)
        clGetDeviceIDs(platforms[i % count], i < count ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    check(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "looking for a device");
    return device;
}

static const char *read_text(const char *path) {
    enum { ROOM = 1 << 16 };
    FILE *file = fopen(path, "r");
    char *text = calloc(ROOM + 1, 1);
    if (!file || !text || !fread(text, 1, ROOM, file)) perror(path), exit(1);
    fclose(file);
    return text;
}

/* Compiles a header that other languages share, and the kernels that use it. */
static cl_kernel load_kernel(const char *header, const char *kernels, const char *name) {
    static char log[1 << 16];
    const char *sources[] = {"#define DEVICE\n", read_text(header), read_text(kernels)};
    cl_device_id device = find_device();
    cl_int status;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "opening the device");
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "making a queue");
    cl_program program = clCreateProgramWithSource(context, 3, sources, NULL, NULL);
    if ((status = clBuildProgram(program, 1, &device, "", NULL, NULL))) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
        fputs(log, stderr);
    }
    check(status, "compiling the kernels");
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, name);
    return kernel;
}

static cl_mem buffer_argument(cl_kernel kernel, cl_uint position, size_t bytes) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    check(status, "making a buffer");
    check(clSetKernelArg(kernel, position, sizeof buffer, &buffer), "passing a buffer");
    return buffer;
}

static void number_argument(cl_kernel kernel, cl_uint position, cl_uint value) {
    check(clSetKernelArg(kernel, position, sizeof value, &value), "passing a number");
}

static void copy_in(cl_mem to, const void *from, size_t bytes) {
    check(clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, bytes, from, 0, NULL, NULL), "copying in");
}

static void copy_out(void *to, cl_mem from, size_t bytes) {
    check(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, bytes, to, 0, NULL, NULL), "copying out");
}

/* Runs at least `threads` work-items, in whole blocks. */
static void launch(cl_kernel kernel, size_t threads, size_t block) {
    threads = (threads + block - 1) / block * block;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, &block, 0, NULL, NULL), "launching");
    check(clFinish(queue), "the kernel");
}

/* For a kernel(out, stride) that writes one number a thread: prints their sum and its time. */
static void sum_of_threads(cl_kernel kernel, size_t threads, cl_uint stride) {
    cl_uint *results = malloc(threads * sizeof *results), sum = 0;
    cl_mem out = buffer_argument(kernel, 0, threads * sizeof *results);
    number_argument(kernel, 1, stride);
    launch(kernel, threads, 256); /* the driver may still be compiling */
    lap();
    launch(kernel, threads, 256);
    double seconds = lap();
    copy_out(results, out, threads * sizeof *results);
    for (size_t i = 0; i < threads; i++) sum += results[i];
    printf("sum=%u kernel=%.6fs\n", sum, seconds);
}

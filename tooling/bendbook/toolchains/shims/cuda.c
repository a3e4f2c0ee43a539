/* Preloaded into upstream Bend's binaries on the `gpu` lane, to log each kernel launch.
   They can open the GPU, do all their work on the CPU and exit 0, and they report nothing themselves.
   They make a few launches and then wait for them, so the time from the first to the end of that wait is the device's. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <time.h>

#include "log.h"

enum { CUDA_SUCCESS = 0, CUDA_ERROR_NOT_FOUND = 500 };

typedef int Launch(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
                   void **, void **);

static long unfinished;
static double started;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int cuLaunchKernel(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments,
                   void **extra) {
    static Launch *real;
    if (!real && !(real = (Launch *)dlsym(RTLD_NEXT, "cuLaunchKernel"))) return CUDA_ERROR_NOT_FOUND;
    if (!unfinished) started = now();
    int status = real(kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, stream, arguments, extra);
    if (status == CUDA_SUCCESS) {
        unfinished++;
        log_launch("gpu", "CUDA");
    }
    return status;
}

int cuCtxSynchronize(void) {
    static int (*real)(void);
    if (!real && !(real = (int (*)(void))dlsym(RTLD_NEXT, "cuCtxSynchronize"))) return CUDA_ERROR_NOT_FOUND;
    int status = real();
    if (status == CUDA_SUCCESS && unfinished) log_seconds(unfinished, now() - started);
    unfinished = 0;
    return status;
}

/* Preloaded into upstream Bend's binaries on the `gpu` lane, to log each kernel launch.
   They can open the GPU, do all their work on the CPU and exit 0, and they report nothing themselves. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { CUDA_SUCCESS = 0, CUDA_ERROR_NOT_FOUND = 500 };

typedef int Launch(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
                   void **, void **);

int cuLaunchKernel(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments,
                   void **extra) {
    static Launch *real;
    static FILE *log;
    if (!real && !(real = (Launch *)dlsym(RTLD_NEXT, "cuLaunchKernel"))) return CUDA_ERROR_NOT_FOUND;
    int status = real(kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, stream, arguments, extra);
    const char *path = getenv("BENDBOOK_LAUNCH_LOG");
    if (status == CUDA_SUCCESS && (log || (path && (log = fopen(path, "a"))))) {
        fputs("gpu CUDA\n", log);
        fflush(log);
    }
    return status;
}

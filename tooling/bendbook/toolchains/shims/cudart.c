/* Linked into a CUDA program with the linker's --wrap, to log each kernel launch that the runtime takes.
   c/nvcc.py reads the names to wrap from the WATCH lines. Toolkits differ in which of them they have. */
#include <stdio.h>
#include <stdlib.h>

typedef struct { unsigned x, y, z; } Size;

static int logged(int status) {
    static FILE *log;
    const char *path;
    if (status) return status;
    if (log) fputs("gpu CUDA\n", log);
    else if ((path = getenv("BENDBOOK_LAUNCH_LOG")) && (log = fopen(path, "a"))) {
        fputs("gpu CUDA\n", log);
        fflush(log); /* the rest can wait for the exit, and cost the program's time nothing */
    }
    return status;
}

#define WRAP(name, parameters, arguments) \
    int __real_##name parameters __attribute__((weak)); \
    int __wrap_##name parameters { return logged(__real_##name arguments); }

/* Each has a twin for programs that are built with a default stream for each thread. */
#define WATCH(name, KIND) KIND(name) KIND(name##_ptsz)
#define PLAIN(name) \
    WRAP(name, (void *kernel, Size grid, Size block, void **arguments, size_t shared, void *stream), \
         (kernel, grid, block, arguments, shared, stream))
#define CONFIGURED(name) WRAP(name, (void *settings, void *kernel, void **arguments), (settings, kernel, arguments))
#define GRAPH(name) WRAP(name, (void *graph, void *stream), (graph, stream))

WATCH(__cudaLaunchKernel, PLAIN)
WATCH(cudaLaunchKernel, PLAIN)
WATCH(cudaLaunchCooperativeKernel, PLAIN)
WATCH(cudaLaunchKernelExC, CONFIGURED)
WATCH(cudaGraphLaunch, GRAPH)

/* Linked into a CUDA program with the linker's --wrap, to log each kernel launch that the runtime takes, and to time
   it between two events. c/nvcc.py reads the names to wrap from the WATCH lines. Toolkits differ in which they have. */
#include "log.h"

#define WEAK __attribute__((weak))
#define PER_THREAD_STREAM ((void *)2)

typedef struct { unsigned x, y, z; } Size;
typedef struct { Size grid, block; size_t shared; void *stream; } Settings; /* how cudaLaunchConfig_t begins */
typedef struct { void *start, *end, *stream; } Span;

int cudaEventCreate(void **) WEAK, cudaEventRecord(void *, void *) WEAK, cudaEventSynchronize(void *) WEAK;
int cudaEventElapsedTime(float *, void *, void *) WEAK, cudaStreamIsCapturing(void *, int *) WEAK;
int __real_cudaDeviceReset(void) WEAK;

static Span spans[MOST_TIMED_LAUNCHES];
static _Atomic long span_count;

static void log_spans(void) {
    long count = span_count;
    double seconds = 0;
    span_count = 0;
    if (count > MOST_TIMED_LAUNCHES) return;
    for (Span *span = spans; span < spans + count; span++) {
        float milliseconds;
        if (cudaEventSynchronize(span->end) || cudaEventElapsedTime(&milliseconds, span->start, span->end)) return;
        seconds += milliseconds / 1e3;
    }
    log_seconds(count, seconds);
}

/* A launch that only goes into a graph is not timed. It is logged as part of that graph's launch. */
static Span begin(void *stream, int *is_captured) {
    Span span = {.stream = stream};
    if (!cudaEventCreate || span_count > MOST_TIMED_LAUNCHES || cudaStreamIsCapturing(stream, is_captured) || *is_captured)
        return span;
    if (cudaEventCreate(&span.start) || cudaEventCreate(&span.end) || cudaEventRecord(span.start, stream)) span.end = NULL;
    return span;
}

static int finish(Span span, int is_captured, int status) {
    if (status || is_captured) return status;
    if (span.end && !cudaEventRecord(span.end, span.stream)) {
        long index = span_count++;
        if (index < MOST_TIMED_LAUNCHES) spans[index] = span;
        if (!index) atexit(log_spans); /* after the runtime's own handler, so that it runs before it */
    }
    log_launch("gpu", "CUDA");
    return status;
}

/* A reset destroys the events. */
int __wrap_cudaDeviceReset(void) {
    log_spans();
    return __real_cudaDeviceReset();
}

#define WRAP(name, parameters, arguments, stream, usual) \
    int __real_##name parameters WEAK; \
    int __wrap_##name parameters { \
        int is_captured = 0; \
        Span span = begin(stream ? stream : usual, &is_captured); \
        return finish(span, is_captured, __real_##name arguments); \
    }

/* Each has a twin for programs that are built with a default stream for each thread. */
#define WATCH(name, KIND) KIND(name, NULL) KIND(name##_ptsz, PER_THREAD_STREAM)
#define PLAIN(name, usual) \
    WRAP(name, (void *kernel, Size grid, Size block, void **arguments, size_t shared, void *stream), \
         (kernel, grid, block, arguments, shared, stream), stream, usual)
#define CONFIGURED(name, usual) \
    WRAP(name, (Settings *settings, void *kernel, void **arguments), (settings, kernel, arguments), settings->stream, usual)
#define GRAPH(name, usual) WRAP(name, (void *graph, void *stream), (graph, stream), stream, usual)

WATCH(__cudaLaunchKernel, PLAIN)
WATCH(cudaLaunchKernel, PLAIN)
WATCH(cudaLaunchCooperativeKernel, PLAIN)
WATCH(cudaLaunchKernelExC, CONFIGURED)
WATCH(cudaGraphLaunch, GRAPH)

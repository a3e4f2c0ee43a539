/* The host's side of a CUDA program. Every call is checked: without a GPU, they fail quietly. */
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

#define DEVICE __device__

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(1);
}

static void finish(void) {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

/* For a kernel(out, stride) that writes one number a thread: prints their sum and its time. */
static inline void sum_of_threads(void (*kernel)(unsigned *, unsigned), unsigned threads, unsigned stride) {
    unsigned *results = (unsigned *)malloc(threads * sizeof *results), *out, sum = 0;
    check(cudaMalloc(&out, threads * sizeof *out));
    kernel<<<threads / 256, 256>>>(out, stride); /* the first launch loads the kernel */
    finish();
    lap();
    kernel<<<threads / 256, 256>>>(out, stride);
    finish();
    double seconds = lap();
    check(cudaMemcpy(results, out, threads * sizeof *out, cudaMemcpyDeviceToHost));
    for (unsigned i = 0; i < threads; i++) sum += results[i];
    printf("sum=%u kernel=%.6fs\n", sum, seconds);
}

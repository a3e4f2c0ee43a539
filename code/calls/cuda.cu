#include <string.h>

#include "../gpu/cuda.h"
#include "work.h"

/* A real recursion: the result of the first call waits on a stack during the second. */
__device__ __noinline__ unsigned halves(unsigned depth, unsigned first) {
    if (depth == 0) return hash(first);
    return halves(depth - 1, first) + halves(depth - 1, first + (1 << (depth - 1)));
}

/* A tail call: nothing is left to do after it, so it can be a jump. */
__device__ __noinline__ unsigned onwards(unsigned count, unsigned next, unsigned total) {
    return count == 0 ? total : onwards(count - 1, next + 1, total + hash(next));
}

/* Four functions that compute the same, at four addresses. */
template <int number>
__device__ __noinline__ unsigned twin(unsigned n) { return hash(n); }
__device__ unsigned (*targets[])(unsigned) = {twin<0>, twin<1>, twin<2>, twin<3>};

/* Calls through a pointer, which changes every `stride` threads. */
__device__ unsigned pointed(unsigned first, unsigned stride) {
    unsigned (*target)(unsigned) = targets[first / SHARE / stride % 4];
    unsigned total = 0;
    for (unsigned n = first; n < first + SHARE; n++) total += target(n);
    return total;
}

enum Form { INLINED, RECURSIVE, TAIL, POINTER };

template <Form form> __global__ void share(unsigned *out, unsigned stride) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, first = thread * SHARE;
    out[thread] = form == INLINED     ? inlined(first)
                  : form == RECURSIVE ? halves(DEPTH, first)
                  : form == TAIL      ? onwards(SHARE, first, 0)
                                      : pointed(first, stride);
}

int main(int argc, char **argv) {
    const char *form = argc > 1 ? argv[1] : "";
    check(cudaDeviceSetLimit(cudaLimitStackSize, 4096)); /* for every thread that can run at once */
    if (!strcmp(form, "inlined")) sum_of_threads(share<INLINED>, 1 << 16, 0);
    else if (!strcmp(form, "recursive")) sum_of_threads(share<RECURSIVE>, 1 << 16, 0);
    else if (!strcmp(form, "tail")) sum_of_threads(share<TAIL>, 1 << 16, 0);
    else if (!strcmp(form, "pointer")) sum_of_threads(share<POINTER>, 1 << 16, 256);
    else if (!strcmp(form, "divergent")) sum_of_threads(share<POINTER>, 1 << 16, 1);
    else return fprintf(stderr, "usage: %s inlined|recursive|tail|pointer|divergent\n", argv[0]), 2;
}

#include "../gpu/cuda.h"
#include "work.h"

__global__ void branch(unsigned *out, unsigned stride) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    out[thread] = either(thread, stride);
}

int main(int argc, char **argv) { sum_of_threads(branch, 1 << 17, argc > 1 ? atoi(argv[1]) : 1); }

#define DEVICE __device__
#include "work.h"

__global__ void branch(unsigned *out, unsigned stride) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    out[thread] = either(thread, stride);
}

#include "../gpu/cuda.h"
#include "work.h"
#include "data.h"

template <float (*job)(float, float)>
__global__ void for_all(const float *a, const float *b, float *out, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = job(a[i], b[i]);
}

int main(int argc, char **argv) {
    Data data = prepare(argc, argv);
    auto kernel = data.chained ? for_all<chain> : for_all<sum>;
    unsigned blocks = (data.count + data.block - 1) / data.block;
    float *a, *b, *out;
    check(cudaMalloc(&a, data.bytes));
    check(cudaMalloc(&b, data.bytes));
    check(cudaMalloc(&out, data.bytes));

    double transfer, running;
    for (int pass = 0; pass < 2; pass++) { /* the first warms up, the second counts */
        lap();
        check(cudaMemcpy(a, data.a, data.bytes, cudaMemcpyHostToDevice));
        check(cudaMemcpy(b, data.b, data.bytes, cudaMemcpyHostToDevice));
        finish();
        transfer = lap();
        kernel<<<blocks, data.block>>>(a, b, out, data.count);
        finish();
        running = lap();
        check(cudaMemcpy(data.out, out, data.bytes, cudaMemcpyDeviceToHost));
        transfer += lap();
    }
    printf("sum=%.6g transfer=%.6fs kernel=%.6fs\n", total(data), transfer, running);
}

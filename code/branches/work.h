/* Two branches of equal cost. This text is compiled as OpenCL C and as CUDA. */

/* Threads change branch every `stride` places: with 1, neighbours always differ. */
DEVICE unsigned either(unsigned thread, unsigned stride) {
    unsigned x = thread + 1;
    if (thread / stride % 2) {
#pragma unroll 1
        for (int round = 0; round < 500; round++) x = (x ^ x >> 7) * 1111111111u;
    } else {
#pragma unroll 1
        for (int round = 0; round < 500; round++) x = (x + (x >> 7)) * 2022222223u;
    }
    return x;
}

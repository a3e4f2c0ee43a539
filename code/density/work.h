/* Two jobs for one element. This text is compiled as C, as OpenCL C and as CUDA. */
enum { SUM_ELEMENTS = 1 << 22, CHAIN_ELEMENTS = 1 << 14, ROUNDS = 50 };

/* One addition for twelve bytes moved. */
DEVICE float sum(float a, float b) { return a + b; }

/* Hundreds of slow functions for the same twelve bytes. */
DEVICE float chain(float a, float b) {
    float x = a, total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        float wave = sin(x) * cos(x) + b;
        float length = sqrt(pow(1.0f + wave * wave, 1.5f));
        x = tanh(log(length) + exp(-length));
        total += x;
    }
    return total;
}

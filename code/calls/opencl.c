#include "../gpu/opencl.h"

int main(int argc, char **argv) {
    sum_of_threads(load_kernel("calls/work.h", "calls/kernels.cl", argc > 1 ? argv[1] : "loop"), 1 << 16, 0);
}

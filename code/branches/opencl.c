#include "../gpu/opencl.h"

int main(int argc, char **argv) {
    cl_kernel kernel = load_kernel("branches/work.h", "branches/kernel.cl", "branch");
    sum_of_threads(kernel, 1 << 17, argc > 1 ? atoi(argv[1]) : 1);
}

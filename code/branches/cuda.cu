#include "../gpu/cuda.h"
#include "kernel.cuh"

int main(int argc, char **argv) { sum_of_threads(branch, 1 << 17, argc > 1 ? atoi(argv[1]) : 1); }

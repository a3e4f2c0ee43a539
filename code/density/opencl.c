#include <tgmath.h>

#define DEVICE static inline
#include "../gpu/opencl.h"
#include "work.h"
#include "data.h"

int main(int argc, char **argv) {
    Data data = prepare(argc, argv);
    const char *name = data.chained ? "chain_all" : "sum_all";
    cl_kernel kernel = load_kernel("density/work.h", "density/kernels.cl", name);
    cl_mem a = buffer_argument(kernel, 0, data.bytes), b = buffer_argument(kernel, 1, data.bytes);
    cl_mem out = buffer_argument(kernel, 2, data.bytes);
    number_argument(kernel, 3, data.count);

    double transfer, running;
    for (int pass = 0; pass < 2; pass++) { /* the first warms up, the second counts */
        lap();
        copy_in(a, data.a, data.bytes);
        copy_in(b, data.b, data.bytes);
        transfer = lap();
        launch(kernel, data.count, data.block);
        running = lap();
        copy_out(data.out, out, data.bytes);
        transfer += lap();
    }
    printf("sum=%.6g transfer=%.6fs kernel=%.6fs\n", total(data), transfer, running);
}

#include <tgmath.h>

#define DEVICE static
#include "../gpu/clock.h"
#include "work.h"
#include "data.h"

int main(int argc, char **argv) {
    Data data = prepare(argc, argv);
    lap();
    if (data.chained)
        for (unsigned i = 0; i < data.count; i++) data.out[i] = chain(data.a[i], data.b[i]);
    else
        for (unsigned i = 0; i < data.count; i++) data.out[i] = sum(data.a[i], data.b[i]);
    double kernel = lap();
    printf("sum=%.6g kernel=%.6fs\n", total(data), kernel);
}

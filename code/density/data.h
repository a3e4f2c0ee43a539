/* What the three hosts share: their arguments, their input and their checksum. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int chained, block;
    unsigned count;
    size_t bytes;
    float *a, *b, *out;
} Data;

static Data prepare(int argc, char **argv) {
    if (argc < 2) fprintf(stderr, "usage: %s sum|chain [BLOCK]\n", argv[0]), exit(2);
    Data data;
    data.chained = !strcmp(argv[1], "chain");
    data.block = argc > 2 ? atoi(argv[2]) : 256;
    data.count = data.chained ? CHAIN_ELEMENTS : SUM_ELEMENTS;
    data.bytes = data.count * sizeof(float);
    data.a = (float *)malloc(data.bytes);
    data.b = (float *)malloc(data.bytes);
    data.out = (float *)malloc(data.bytes);
    for (unsigned i = 0; i < data.count; i++) {
        data.a[i] = i % 1000 / 1000.0f;
        data.b[i] = i % 777 / 777.0f;
        data.out[i] = -1; /* touched now, so that no clock counts its page faults */
    }
    return data;
}

static double total(Data data) {
    double result = 0;
    for (unsigned i = 0; i < data.count; i++) result += data.out[i];
    return result;
}

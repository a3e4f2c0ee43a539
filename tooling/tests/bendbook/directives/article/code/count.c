#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// The divisor is known only at run time.
unsigned divide(const unsigned *numbers, long n, unsigned divisor) {
    unsigned count = 0;
    for (long i = 0; i < n; i++) count += numbers[i] % divisor == 0;
    return count;
}

unsigned constant(const unsigned *numbers, long n, unsigned divisor) {
    unsigned count = 0;
    for (long i = 0; i < n; i++) count += numbers[i] % 3 == 0;
    return count;
}

// Multiplying by the inverse of three sends its multiples to the lowest third of all numbers.
unsigned inverse(const unsigned *numbers, long n, unsigned divisor) {
    unsigned count = 0;
    for (long i = 0; i < n; i++) count += numbers[i] * 0xAAAAAAABu <= 0x55555555u;
    return count;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char **argv) {
    unsigned (*volatile loop)(const unsigned *, long, unsigned) =
        !strcmp(argv[1], "divide") ? divide : !strcmp(argv[1], "constant") ? constant : inverse;
    long n = atol(argv[2]), passes = 1 + 1000000 / n;
    unsigned *numbers = malloc(n * sizeof *numbers), count = 0;
    for (long i = 0; i < n; i++) numbers[i] = i;
    double start = now();
    for (long pass = 0; pass < passes; pass++) count = loop(numbers, n, 3);
    double each = (now() - start) / passes;
    printf("count=%u loop=%.1f ns rate=%.4f GB/s\n", count, each, n * sizeof *numbers / each);
}

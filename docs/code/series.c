#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The sum of 1/n, smallest term first. */
double harmonic(int terms) {
    double sum = 0;
    // ANCHOR: loop
    for (int n = terms; n > 0; n--)
        sum += 1.0 / n;
    // ANCHOR_END: loop
    return sum;
}

int main(int argc, char **argv) {
    double sum = harmonic(atoi(argv[1]));
    printf("sum=%.4f loop=%fs\n", sum, (double)clock() / CLOCKS_PER_SEC);
}

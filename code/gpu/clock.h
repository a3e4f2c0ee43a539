#include <time.h>

/* The seconds since the last call. */
static double lap(void) {
    static double before;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double earlier = before;
    before = now.tv_sec + now.tv_nsec / 1e9;
    return before - earlier;
}

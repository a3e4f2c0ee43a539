#include <stdint.h>

/* A number that looks random. */
static uint32_t scramble(uint32_t seed) {
    uint32_t a = seed * 2654435761u, b = a ^ a << 13, c = b ^ b >> 17;
    return c ^ c << 5;
}

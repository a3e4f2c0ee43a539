/* The sorting network of tree-bitonic/main.bend, in place on an array. */
#include <stdio.h>

#include "random.h"

enum { KEYS = 1 << 20 };

static uint32_t keys[KEYS];

/* Compares `count` keys with the `count` after them, as `compare` does for two trees. */
static void compare(uint32_t *a, uint32_t count, int down) {
    for (uint32_t *b = a + count, *end = b; a < end; a++, b++) {
        uint32_t exchange = -((*a > *b) ^ down) & (*a ^ *b);
        *a ^= exchange;
        *b ^= exchange;
    }
}

int main(void) {
    for (uint32_t i = 0; i < KEYS; i++) keys[i] = scramble(KEYS - i);
    for (uint32_t run = 2; run <= KEYS; run *= 2)
        for (uint32_t half = run / 2; half; half /= 2)
            for (uint32_t first = 0; first < KEYS; first += 2 * half)
                compare(keys + first, half, (first & run) != 0);

    uint32_t first = keys[0], last = keys[KEYS - 1], sorted = 1;
    for (uint32_t i = 1; i < KEYS; i++) sorted &= keys[i - 1] <= keys[i];
    for (uint32_t left = KEYS / 2; left; left /= 2)
        for (uint32_t i = 0; i < left; i++) keys[i] = keys[2 * i] * 2654435761u + keys[2 * i + 1];
    printf("%u\n", (keys[0] * 2654435761u ^ (last + first * 340573321u)) + sorted * 2246822519u);
}

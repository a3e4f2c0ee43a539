/* The picture of the example `mandelbrot-short`, as one would write it for one core. */
#include <stdint.h>
#include <stdio.h>

enum { PIXELS = 64 << 15, ROUNDS = 51 };

static uint8_t times[PIXELS];

static int escape_time(uint32_t pixel) {
    int32_t cx = (int32_t)(pixel % 4096 * 768 / 4096) - 512;
    int32_t cy = (int32_t)(pixel / 4096 * 768 / 512) - 384;
    int time = 0;
    for (int32_t x = 0, y = 0, xx = 0, yy = 0; time < ROUNDS && xx + yy <= 1024; time++) {
        y = (2 * x * y >> 8) + cy;
        x = xx - yy + cx;
        xx = x * x >> 8;
        yy = y * y >> 8;
    }
    return time;
}

static int bucket(int time) { return time == ROUNDS ? 7 : 8 * time / ROUNDS; }

static uint32_t mix(uint32_t sum, uint32_t next) { return sum * 2654435761u + next; }

int main(void) {
    uint32_t counts[8] = {0}, palette[8], below = 0, digest = 0, sum = 0;
    for (uint32_t pixel = 0; pixel < PIXELS; pixel++) {
        times[pixel] = escape_time(pixel); /* kept for the second pass */
        counts[bucket(times[pixel])]++;
    }
    for (int k = 0; k < 8; k++) {
        below += counts[k];
        palette[k] = below * 255 / PIXELS;
        digest = mix(digest, palette[k]);
    }
    for (uint32_t pixel = 0; pixel < PIXELS; pixel++)
        sum += palette[bucket(times[pixel])] * mix(pixel, 1) + times[pixel];
    printf("%u\n", mix(digest, sum));
}

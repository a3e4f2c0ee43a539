/* The big mandelbrot, vectorised by hand. Like the Bend program, it runs all rounds for every pixel. */
#include "vectors.h"

enum { ROUNDS = 51, PIXELS = 64 << 18 };

static inline void escape_times(uint32_t first, Ints times[WAYS]) {
    Ints cx[WAYS], cy[WAYS], x[WAYS], y[WAYS], inside[WAYS];
    EACH_WAY {
        Words pixel = counting_from(first + way * WIDTH);
        cx[way] = (Ints)(pixel % 4096 * 768 / 4096) - 512;
        cy[way] = (Ints)(pixel / 4096 * 768 / 4096) - 384;
        x[way] = y[way] = times[way] = (Ints){0};
        inside[way] = ~x[way];
    }
    for (int round = 0; round < ROUNDS; round++) EACH_WAY { /* a pixel that has escaped goes on, and is not counted */
        Ints xx = (Ints)((Words)x[way] * (Words)x[way]) >> 8, yy = (Ints)((Words)y[way] * (Words)y[way]) >> 8;
        inside[way] &= xx + yy <= 1024;
        times[way] -= inside[way];
        y[way] = ((Ints)((Words)x[way] * (Words)y[way]) >> 7) + cy[way];
        x[way] = xx - yy + cx[way];
    }
}

static inline Ints bucket(Ints time) {
    Ints eighth = 8 * time / ROUNDS;
    return eighth + (eighth > 7);
}

int main(void) {
    Ints times[WAYS], counts[8] = {0};
    for (uint32_t first = 0; first < PIXELS; first += WAYS * WIDTH) {
        escape_times(first, times);
        EACH_WAY for (int k = 0; k < 8; k++) counts[k] -= bucket(times[way]) == k;
    }
    Words palette = {0}, sums = {0};
    uint32_t below = 0, digest = 0;
    for (int k = 0; k < 8; k++) {
        below += total((Words)counts[k]);
        palette[k] = below * 255 / PIXELS;
        digest = digest * K + palette[k];
    }
    for (uint32_t first = 0; first < PIXELS; first += WAYS * WIDTH) {
        escape_times(first, times);
        EACH_WAY {
            Words shade;
            for (int lane = 0; lane < WIDTH; lane++) shade[lane] = palette[bucket(times[way])[lane]];
            sums += shade * (counting_from(first + way * WIDTH) * K + 1) + (Words)times[way];
        }
    }
    printf("%u\n", digest * K + total(sums));
}

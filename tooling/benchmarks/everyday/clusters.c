#include "../twin.h"

static u32 least(u32 a, u32 b) { return a < b ? a : b; }

static u32 distance(u32 x, u32 y, u32 centre_x, u32 centre_y) {
    return (x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y);
}

static u32 nearest(u32 x, u32 y) {
    u32 a = distance(x, y, 200, 300), b = distance(x, y, 800, 250);
    u32 c = distance(x, y, 300, 800), d = distance(x, y, 750, 700);
    u32 high = least(c, d) < least(a, b);
    return high * (2 + (d < c)) + (1 - high) * (b < a);
}

static u32 one_batch(u32 seed) {
    u32 counts[4] = {0}, sums[4] = {0}, digest = 0;
    for (int point = 0; point < 100000; point++, seed = seed * 1664525 + 1013904223) {
        u32 x = seed >> 22, which = nearest(x, seed >> 12 & 1023);
        counts[which]++;
        sums[which] += x;
    }
    for (int group = 0; group < 4; group++) digest = digest * 31 + counts[group] * 7 + sums[group];
    return digest;
}

int main(void) {
    u32 sum = 0;
    for (u32 batch = 0; batch < 1 << 10; batch++) sum += one_batch(batch * 2654435761u);
    printf("%u\n", sum);
}

/* The search of queens/main.bend, at the size of the example `queens-short`. */
#include <stdint.h>

enum { N = 15, LIMIT = 10000, LEAVES = 1 << 16, ROW = (1 << N) - 1 };

typedef struct { uint32_t solutions, nodes; } Count;

static void search(uint32_t columns, uint32_t rising, uint32_t falling, Count *count) {
    count->solutions += columns == ROW;
    uint32_t open = ROW & ~(columns | rising | falling);
    while (open) {
        uint32_t queen = open & -open;
        open -= queen;
        count->nodes++;
        search(columns | queen, (rising | queen) << 1, (falling | queen) >> 1, count);
    }
}

static Count leaf(uint32_t index) {
    Count count = {0, 0};
    uint32_t code = index * 2654435761u % LEAVES, columns = 0, rising = 0, falling = 0;
    if (code >= LIMIT) return count;
    for (uint32_t unit = N * N * N; unit; unit /= N) {
        uint32_t queen = 1u << code / unit % N;
        if (queen & (columns | rising | falling)) return count;
        columns |= queen;
        rising = (rising | queen) << 1;
        falling = (falling | queen) >> 1;
    }
    search(columns, rising, falling, &count);
    return count;
}

#include "../twin.h"

enum { GRIDS = 1 << 12, SIDE = 500 };

static u32 one_grid(u32 seed) {
    u32 costs[SIDE + 1], rows[2][SIDE + 1], *above = rows[0], *here = rows[1];
    for (u32 column = 0; column <= SIDE; column++) costs[column] = scramble(seed + column), above[column] = 5000;
    for (u32 row = 0; row < SIDE; row++) {
        here[0] = 8 * row;
        for (int column = 1; column <= SIDE; column++) {
            u32 from_above = above[column], from_left = here[column - 1];
            here[column] = (from_above < from_left ? from_above : from_left) + ((costs[column] ^ row) & 15);
        }
        u32 *done = here;
        here = above, above = done;
    }
    return scramble(above[SIDE]);
}

int main(void) {
    u32 sum = 0;
    for (u32 grid = 0; grid < GRIDS; grid++) sum += one_grid(grid * 977);
    printf("%u\n", sum);
}

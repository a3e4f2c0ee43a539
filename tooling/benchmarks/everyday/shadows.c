#include <math.h>

#include "../twin.h"

typedef struct { float x, y, z; } Point;

static const Point balls[] = {{0, 0, 6}, {2, 1, 7}, {4, 0.5f, 9}, {1, 3, 8}, {3.5f, 3.5f, 7.5f}, {6, 5, 10}};
static const Point lamps[] = {{0.6f, 0, 0.8f}, {0, 0.8f, 0.6f}, {0.48f, 0.6f, 0.64f}};

static float dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static u32 pixel(u32 column, u32 row) {
    float x = column / 8192.0f, y = row / 8192.0f, shrink = 1 / sqrtf(x * x + y * y + 1), best = 50, light = 0.5f;
    Point ray = {x * shrink, y * shrink, shrink};
    for (int number = 5; number >= 0; number--) {
        float along = dot(ray, balls[number]), room = along * along - dot(balls[number], balls[number]) + 1;
        if (room > 0) {
            float distance = along - sqrtf(room);
            best = distance < best ? distance : best;
        }
    }
    for (int number = 2; number >= 0; number--) light += dot(ray, lamps[number]);
    return (u32)(best * light);
}

int main(void) {
    u32 sum = 0;
    for (u32 row = 0; row < 8192; row++) {
        u32 total = 0;
        for (u32 column = 0; column < 8192; column++) total = total * 3 + pixel(column, row);
        sum += total;
    }
    printf("%u\n", sum);
}

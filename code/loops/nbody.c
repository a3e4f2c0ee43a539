/* The simulation of nbody/main.bend, at the size of the example `nbody-short`.
   Sums are grouped as they are there, since rounding depends on it. */
#include <math.h>
#include <stdio.h>

#include "random.h"

enum { SYSTEMS = 8 << 13, STEPS = 300 };

typedef struct { float x, y, z; } Vec;
typedef struct { Vec at, speed; float mass; } Body;

static inline Vec plus(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec minus(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec times(Vec v, float f) { return (Vec){v.x * f, v.y * f, v.z * f}; }
static inline float square(Vec v) { return v.x * v.x + (v.y * v.y + v.z * v.z); }
static inline float distance(Body a, Body b) { return sqrtf(square(minus(b.at, a.at)) + 0.05f); }

static inline Vec pull(Body a, Body b) {
    float near = 1 / distance(a, b);
    return times(minus(b.at, a.at), near * near * near);
}

static inline void move(Body *body, Vec acceleration) {
    body->speed = plus(body->speed, times(acceleration, 0.001f));
    body->at = plus(body->at, times(body->speed, 0.001f));
}

static Body spawn(uint32_t seed) {
    float u[4];
    for (int k = 0; k < 4; k++) u[k] = scramble(seed + k + 1) % 65536;
    Vec at = {u[0] / 32768 - 1, u[1] / 32768 - 1, u[2] / 32768 - 1};
    return (Body){at, {at.y * 0.1f, 0 - at.x * 0.1f, 0}, u[3] / 65536 + 0.5f};
}

static float kinetic(Body body) { return 0.5f * body.mass * square(body.speed); }
static float binding(Body a, Body b) { return a.mass * b.mass / distance(a, b); }
static uint32_t mix(uint32_t sum, uint32_t next) { return sum * 2654435761u + next; }
static uint32_t grid(float coordinate) { return (coordinate + 8) * 65536; }
static uint32_t pair(float a, float b) { return 31 * grid(a) + grid(b); }

int main(void) {
    uint32_t bands[8] = {0}, sum = 0, checksum = 0;
    for (uint32_t system = 0; system < SYSTEMS; system++) {
        Body a = spawn(12 * system), b = spawn(12 * system + 4), c = spawn(12 * system + 8);
        for (int step = 0; step < STEPS; step++) {
            Vec ab = pull(a, b), ac = pull(a, c), bc = pull(b, c);
            move(&a, plus(times(ab, b.mass), times(ac, c.mass)));
            move(&b, minus(times(bc, c.mass), times(ab, a.mass)));
            move(&c, minus(times(ac, -a.mass), times(bc, b.mass)));
        }
        float bound = binding(a, b) + (binding(a, c) + binding(b, c));
        uint32_t band = bound - (kinetic(a) + (kinetic(b) + kinetic(c)));
        bands[band < 7 ? band : 7]++;
        uint32_t plane = mix(mix(pair(a.at.x, a.at.y), pair(b.at.x, b.at.y)), pair(c.at.x, c.at.y));
        sum += mix(mix(plane, pair(a.at.z, b.at.z)), grid(c.at.z)) * mix(system, 1);
    }
    for (int k = 0; k < 8; k++) checksum = mix(checksum, bands[k]);
    printf("%u\n", mix(checksum, sum));
}

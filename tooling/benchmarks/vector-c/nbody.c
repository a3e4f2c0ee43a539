/* The big n-body run, vectorised by hand: one system of three bodies in each lane. */
#include "vectors.h"

enum { SYSTEMS = 8 << 17, STEPS = 300 };

typedef struct { Floats x, y, z; } Vec;
typedef struct { Vec r[3], v[3]; Floats m[3]; } System;

static inline Vec add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec times(Vec a, Floats f) { return (Vec){a.x * f, a.y * f, a.z * f}; }
static inline Vec tick(Vec a) { return (Vec){a.x * 0.001f, a.y * 0.001f, a.z * 0.001f}; }
static inline Floats square(Vec v) { return v.x * v.x + (v.y * v.y + v.z * v.z); }
static inline Floats distance(Vec gap) { return ROOT(square(gap) + 0.05f); }
static inline Words grid(Floats at) { return (Words)__builtin_convertvector((at + 8) * 65536, Ints); }
static inline Words pack(Floats a, Floats b) { return 31 * grid(a) + grid(b); }

static inline Vec pull(Vec from, Vec to) {
    Vec gap = sub(to, from);
    Floats near = 1 / distance(gap);
    return times(gap, near * near * near);
}

static inline Floats draw(Words seed) {
    Words x = seed * K;
    x ^= x << 13;
    x ^= x >> 17;
    return __builtin_convertvector((Ints)((x ^ x << 5) % 65536), Floats);
}

static inline void spawn(System *s, Words numbers) {
    for (uint32_t body = 0; body < 3; body++) {
        Words seed = 12 * numbers + 4 * body;
        s->r[body] = (Vec){draw(seed + 1) / 32768 - 1, draw(seed + 2) / 32768 - 1, draw(seed + 3) / 32768 - 1};
        s->v[body] = (Vec){s->r[body].y * 0.1f, 0 - s->r[body].x * 0.1f};
        s->m[body] = draw(seed + 4) / 65536 + 0.5f;
    }
}

static inline __attribute__((always_inline)) void step(System *s) {
    Vec q01 = pull(s->r[0], s->r[1]), q02 = pull(s->r[0], s->r[2]), q12 = pull(s->r[1], s->r[2]);
    s->v[0] = add(s->v[0], tick(add(times(q01, s->m[1]), times(q02, s->m[2]))));
    s->v[1] = add(s->v[1], tick(sub(times(q12, s->m[2]), times(q01, s->m[0]))));
    s->v[2] = sub(s->v[2], tick(add(times(q02, s->m[0]), times(q12, s->m[1]))));
    for (int body = 0; body < 3; body++) s->r[body] = add(s->r[body], tick(s->v[body]));
}

static inline Words measure(const System *s, Ints counts[8]) {
    const Vec *r = s->r;
    const Floats *m = s->m;
    Floats moving = 0.5f * m[0] * square(s->v[0]) + (0.5f * m[1] * square(s->v[1]) + 0.5f * m[2] * square(s->v[2]));
    Floats bound = m[0] * m[1] / distance(sub(r[1], r[0]))
                   + (m[0] * m[2] / distance(sub(r[2], r[0])) + m[1] * m[2] / distance(sub(r[2], r[1])));
    Ints band = __builtin_convertvector(0 - (moving - bound), Ints);
    for (int k = 0; k < 8; k++) counts[k] -= k == 0 ? band <= 0 : k == 7 ? band >= 7 : band == k;
    Words flat = (pack(r[0].x, r[0].y) * K + pack(r[1].x, r[1].y)) * K + pack(r[2].x, r[2].y);
    return (flat * K + pack(r[0].z, r[1].z)) * K + grid(r[2].z);
}

int main(void) {
    Ints counts[8] = {0};
    Words sums = {0};
    for (uint32_t first = 0; first < SYSTEMS; first += WAYS * WIDTH) {
        System systems[WAYS];
        EACH_WAY spawn(&systems[way], counting_from(first + way * WIDTH));
        for (int turn = 0; turn < STEPS; turn++) EACH_WAY step(&systems[way]);
        EACH_WAY sums += measure(&systems[way], counts) * (counting_from(first + way * WIDTH) * K + 1);
    }
    uint32_t digest = 0;
    for (int k = 0; k < 8; k++) digest = digest * K + total((Words)counts[k]);
    printf("%u\n", digest * K + total(sums));
}

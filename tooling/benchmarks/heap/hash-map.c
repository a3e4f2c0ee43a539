#include "../twin.h"

enum { MAPS = 1 << 11, BUCKETS = 2048, KEYS = 10000, PROBES = 20000 };

typedef struct Link { u32 key, value; struct Link *rest; } Link;

static Link *buckets[BUCKETS], links[KEYS];

static u32 key_of(u32 draw) { return scramble(draw) & 65535; }

static u32 lookup(u32 key) {
    for (const Link *link = buckets[key % BUCKETS]; link; link = link->rest)
        if (link->key == key) return link->value;
    return 0;
}

static u32 one_map(u32 first) {
    Link *spare = links;
    memset(buckets, 0, sizeof buckets);
    for (u32 draw = first; draw != first + KEYS; draw++) {
        u32 key = key_of(draw);
        if (lookup(key)) continue;
        *spare = (Link){key, draw | 1, buckets[key % BUCKETS]};
        buckets[key % BUCKETS] = spare++;
    }
    u32 sum = 0;
    for (u32 probe = 0; probe < PROBES; probe++) sum = sum * 31 + lookup(key_of(first + 3 * probe));
    return sum;
}

int main(void) {
    u32 sum = 0;
    for (u32 map = 0; map < MAPS; map++) sum += one_map(map * 1000003);
    printf("%u\n", sum);
}

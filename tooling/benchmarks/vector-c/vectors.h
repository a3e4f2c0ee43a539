/* For the hand-vectorised programs. WIDTH is the processor's; WAYS vectors are worked on side by side. */
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __AVX512F__
#define WIDTH 16
#define ROOT _mm512_sqrt_ps
#else
#define WIDTH 8
#define ROOT _mm256_sqrt_ps
#endif

#define K 2654435761u
#define EACH_WAY _Pragma("GCC unroll 8") for (int way = 0; way < WAYS; way++)

typedef uint32_t Words __attribute__((vector_size(4 * WIDTH)));
typedef int32_t Ints __attribute__((vector_size(4 * WIDTH)));
typedef float Floats __attribute__((vector_size(4 * WIDTH)));

static inline Words counting_from(uint32_t first) {
    Words numbers;
    for (int lane = 0; lane < WIDTH; lane++) numbers[lane] = first + lane;
    return numbers;
}

static inline uint32_t total(Words words) {
    uint32_t sum = 0;
    for (int lane = 0; lane < WIDTH; lane++) sum += words[lane];
    return sum;
}

/* One value for each lane, in the C compiler's vector extensions. An F32 is kept as its bits.
 * The lanes fill two of the processor's vectors, so that it can work on one while it waits for the other.
 * A mask has all ones in the lanes that are active. The other lanes hold anything, so nothing here may trap on them. */

#include <math.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;

#define INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define FUNCTION INLINE
#define F32_ADD(a, b) ((a) + (b))
#define F32_SUB(a, b) ((a) - (b))
#define CONTEXT
#define CONTEXT_ALONE
#define CONTEXT_PARAMETER

#if defined(__AVX512DQ__)
#define WIDTH 16
#elif defined(__AVX2__)
#define WIDTH 8
#else
#define WIDTH 4
#endif

#define LANES (2 * WIDTH)

typedef u32 V __attribute__((vector_size(4 * WIDTH)));
typedef int Signed __attribute__((vector_size(4 * WIDTH)));
typedef f32 Floats __attribute__((vector_size(4 * WIDTH)));
typedef double Doubles __attribute__((vector_size(8 * WIDTH)));
typedef struct { V low, high; } Nats;
typedef struct { V a, b; } Wide;
typedef struct { Nats a, b; } WideNats;

static _Noreturn u64 nat_overflow(void);

#define ON_EACH(function, half) \
    ({ Floats each = (Floats)(half); for (int lane = 0; lane < WIDTH; lane++) each[lane] = function(each[lane]); (V)each; })
#define ACTIVE_LANES(lane, mask) for (u32 rest = bits(mask), lane; rest && (lane = __builtin_ctz(rest), 1); rest &= rest - 1)

INLINE u32 half_bits(V mask) {
#if WIDTH == 16
    return __builtin_ia32_cvtd2mask512((Signed)mask);
#elif WIDTH == 8
    return __builtin_ia32_movmskps256((Floats)mask);
#elif defined(__SSE__)
    return __builtin_ia32_movmskps((Floats)mask);
#else
    mask &= (V){1, 2, 4, 8};
    return mask[0] | mask[1] | mask[2] | mask[3];
#endif
}

#define AT(wide, lane) ((u32 __attribute__((may_alias)) *)&(wide))[lane]

INLINE u32 bits(Wide mask) { return half_bits(mask.a) | half_bits(mask.b) << WIDTH; }
INLINE int any(Wide mask) { return half_bits(mask.a | mask.b) != 0; }
INLINE u32 active(Wide mask) { return __builtin_popcount(bits(mask)); }
INLINE V splat(u32 value) { return (V){0} + value; }
INLINE V pick(V mask, V yes, V no) { return (yes & mask) | (no & ~mask); }

/* A quotient of 32-bit numbers is exact in a double, once it is truncated. Processors cannot divide integer vectors. */
INLINE V divide(V a, V b) {
    V is_zero = (V)(b == 0);
    Doubles quotient = __builtin_convertvector(a, Doubles) / __builtin_convertvector(b | is_zero, Doubles);
    return __builtin_convertvector(quotient, V) & ~is_zero;
}

INLINE V divide_by(V a, u32 b) { return __builtin_constant_p(b) && b ? a / b : divide(a, splat(b)); }

INLINE V floats_to_words(Floats value) {
    V fits = (V)(value >= 0.0f) & (V)(value < 4294967296.0f);
    return __builtin_convertvector((Floats)((V)value & fits), V);
}

INLINE Nats splat_nat(u64 value) { return (Nats){splat((u32)value), splat((u32)(value >> 32))}; }
INLINE Nats pick_nat(V mask, Nats yes, Nats no) { return (Nats){pick(mask, yes.low, no.low), pick(mask, yes.high, no.high)}; }
INLINE V nats_equal(Nats a, Nats b) { return (V)(((a.low ^ b.low) | (a.high ^ b.high)) == 0); }
INLINE Nats nats_minus(Nats a, Nats b) { return (Nats){a.low - b.low, a.high - b.high + (V)(a.low < b.low)}; }
INLINE V nats_below(Nats a, Nats b) { return (V)((Signed)nats_minus(a, b).high < 0); }
INLINE V is_shift(Nats count) { return (V)(((count.low >> 5) | count.high) == 0); }

INLINE Nats nats_add(V mask, Nats a, Nats b) {
    V low = a.low + b.low, high = a.high + b.high - (V)(low < a.low);
    if (UNLIKELY(half_bits(mask & (V)(high >> 16 != 0)))) nat_overflow();
    return (Nats){low, high};
}

INLINE Wide wide(u32 value) { return (Wide){splat(value), splat(value)}; }
INLINE WideNats wide_nat(u64 value) { return (WideNats){splat_nat(value), splat_nat(value)}; }
INLINE WideNats nats_of(Wide low, Wide high) { return (WideNats){{low.a, high.a}, {low.b, high.b}}; }
INLINE Wide lows(WideNats value) { return (Wide){value.a.low, value.b.low}; }
INLINE Wide highs(WideNats value) { return (Wide){value.a.high, value.b.high}; }
INLINE u32 word_at(Wide value, int lane) { return AT(value, lane); }
INLINE u64 nat_at(WideNats value, int lane) { return (u64)word_at(highs(value), lane) << 32 | word_at(lows(value), lane); }

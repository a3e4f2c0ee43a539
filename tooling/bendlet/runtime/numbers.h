/* Arithmetic that the host and the device share. Both define u32, u64, f32 and nat_overflow first.
 * CONTEXT is what device code needs in order to report a fault, and nothing on the host. */

#define NAT_MAX ((((u64)1) << 48) - 1)

FUNCTION f32 f32_from_bits(u32 bits) {
    union { u32 bits; f32 value; } both;
    both.bits = bits;
    return both.value;
}

FUNCTION u32 f32_to_bits(f32 value) {
    union { u32 bits; f32 value; } both;
    both.value = value;
    return both.bits;
}

FUNCTION u64 nat_add(CONTEXT_PARAMETER u64 a, u64 b) {
    return a + b <= NAT_MAX ? a + b : nat_overflow(CONTEXT_ALONE);
}

FUNCTION u64 nat_mul(CONTEXT_PARAMETER u64 a, u64 b) {
    return ((a | b) >> 24 == 0 || a == 0 || b <= NAT_MAX / a) ? a * b : nat_overflow(CONTEXT_ALONE);
}

FUNCTION u32 u32_pow(u32 base, u64 exponent) {
    u32 power = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1) power *= base;
    return power;
}

#pragma OPENCL FP_CONTRACT OFF
#if NEEDS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef uint u32;
typedef ulong u64;
typedef float f32;

#define INLINE static inline __attribute__((always_inline))
#define CONTEXT status,
#define CONTEXT_ALONE status
#define CONTEXT_PARAMETER volatile __global u32 *status,
#define sqrtf sqrt
#define fabsf fabs
#define floorf floor
#define ceilf ceil
#define truncf trunc
#define fmodf fmod

/* The host throws away the results of a launch that reports a fault. */
static inline u64 nat_overflow(volatile __global u32 *status) {
    status[STATUS_FAULT] = FAULT_NAT;
    return 0;
}

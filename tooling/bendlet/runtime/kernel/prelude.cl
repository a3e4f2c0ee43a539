/* The kernel is OpenCL C 1.2 and CUDA C++ at once. This is all that differs. */

#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#if NEEDS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef uint u32;
typedef ulong u64;
#define KERNEL __kernel
#define FUNCTION static inline
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define CONSTANT __constant
#define CONSTANT_DATA __constant
#define LITERAL(Type) (Type)
#define WORK_ITEM ((u32)get_global_id(0))
#define LEADING_ZEROS clz
#define ATOMIC_ADD atomic_add
#define ATOMIC_OR atomic_or
#define ATOMIC_SWAP atomic_xchg
#define F32_ADD(a, b) ((a) + (b))
#define F32_SUB(a, b) ((a) - (b))
#define sqrtf sqrt
#define fabsf fabs
#define floorf floor
#define ceilf ceil
#define truncf trunc
#define fmodf fmod

#else

#pragma nv_diag_suppress 177, 550, 111, 128 /* what is unused or unreachable */
typedef unsigned u32;
typedef unsigned long long u64;
#define KERNEL extern "C" __global__
#define FUNCTION static __device__ inline
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define CONSTANT const
#define CONSTANT_DATA static __device__ const
#define LITERAL(Type) Type
#define WORK_ITEM (blockIdx.x * blockDim.x + threadIdx.x)
#define LEADING_ZEROS __clz
#define ATOMIC_ADD atomicAdd
#define ATOMIC_OR atomicOr
#define ATOMIC_SWAP atomicExch
/* These are never fused with a multiplication, whatever the compiler's flags. */
#define F32_ADD __fadd_rn
#define F32_SUB __fsub_rn

#endif

#ifndef ON_A_CPU
#define ON_A_CPU 0
#endif

typedef float f32;
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define MAY_ALIAS __attribute__((may_alias))
typedef u32 MAY_ALIAS Word;

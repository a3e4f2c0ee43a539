// Put before a CUDA kernel without barriers, this makes it plain C++ that the fake driver can call.
#include <math.h>

#define __device__
#define __global__
#define __forceinline__ inline __attribute__((always_inline))

static thread_local struct { unsigned x; } blockIdx, blockDim, threadIdx;

static inline unsigned atomicAdd(unsigned *at, unsigned n) { return __atomic_fetch_add(at, n, __ATOMIC_ACQ_REL); }
static inline unsigned atomicOr(unsigned *at, unsigned n) { return __atomic_fetch_or(at, n, __ATOMIC_ACQ_REL); }
static inline unsigned atomicExch(unsigned *at, unsigned n) { return __atomic_exchange_n(at, n, __ATOMIC_ACQ_REL); }
static inline int __clz(int bits) { return bits ? __builtin_clz((unsigned)bits) : 32; }
static inline float __fadd_rn(float a, float b) { return a + b; }
static inline float __fsub_rn(float a, float b) { return a - b; }

extern "C" void become_thread(unsigned block, unsigned block_size, unsigned thread) {
    blockIdx.x = block;
    blockDim.x = block_size;
    threadIdx.x = thread;
}

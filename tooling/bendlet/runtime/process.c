/* What every part of the run time needs: the options, and a way to fail. */

#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline, unused))
/* Around code that runs once, or only waits for a driver. Optimising it would be most of a build's time. */
#ifdef __clang__
#define BEGIN_SETUP _Pragma("clang optimize off")
#define END_SETUP _Pragma("clang optimize on")
#else
#define BEGIN_SETUP _Pragma("GCC push_options") _Pragma("GCC optimize(\"O0\")")
#define END_SETUP _Pragma("GCC pop_options")
#endif
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For code that the kernel has too: kernel/prelude.cl and kernel/item.cl give the device's meanings. */
#define FUNCTION static inline
#define GLOBAL
#define CONSTANT const
#define CONSTANT_DATA static const
#define MAY_ALIAS
#define LITERAL(Type) (Type)
#define LEADING_ZEROS __builtin_clz
#define F32_ADD(a, b) ((a) + (b))
#define F32_SUB(a, b) ((a) - (b))
#define CONTEXT
#define CONTEXT_ALONE
#define CONTEXT_PARAMETER
#define CONTEXT_PARAMETER_ALONE void

#define EXIT_UNSUPPORTED 3
#define MAX_THREADS 128
#define MAX_DEVICE_STACK (1u << 24)

typedef enum { DEVICE_NONE, DEVICE_GPU, DEVICE_CPU, DEVICE_SIMD } DeviceKind;

static struct {
    int threads;
    size_t heap_bytes, stack_bytes, device_bytes;
    DeviceKind device;
    const char *device_choice; /* the word after --gpu: on, cuda, opencl, cpu-device or simd */
    char simd_choice[16];
    u32 device_stack_words;
    int device_report, device_trace;
    int argument_count;
    char **arguments;
} options = {.stack_bytes = (size_t)2 << 30, .device_stack_words = MAX_DEVICE_STACK};

static struct {
    _Atomic unsigned long launches;
    double kernel_seconds;
    char name[256];
    const char *driver;
    const char *_Atomic stayed; /* why a ! call ran on the threads although a device was asked for */
    void (*report_lanes)(void);
} device_log = {.name = "none"};

/* Only the first thread to get here goes on, so a run ends with one message. */
static void claim_exit(void) {
    static atomic_flag claimed = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&claimed)) pause();
}

static void report_device(void) {
    static const char *const kinds[] = {"none", "gpu", "cpu", "simd"};
    if (!options.device_report) return;
    if (device_log.stayed) fprintf(stderr, "bend: gpu-report on the threads: %s\n", device_log.stayed);
    if (device_log.driver && options.device == DEVICE_GPU)
        fprintf(stderr, "bend: gpu-report driver: %s\n", device_log.driver);
    if (device_log.driver) fprintf(stderr, "bend: gpu-report seconds=%.9f\n", device_log.kernel_seconds);
    if (device_log.report_lanes) device_log.report_lanes();
    DeviceKind kind = strcmp(device_log.name, "none") ? options.device : DEVICE_NONE;
    fprintf(stderr, "bend: gpu-report launches=%lu kind=%s device=%s\n", device_log.launches, kinds[kind],
            device_log.name);
}

static _Noreturn void stop(int status) {
    report_device();
    _exit(status);
}

static _Noreturn __attribute__((cold, format(printf, 1, 2))) void fail(const char *format, ...) {
    claim_exit();
    va_list arguments;
    va_start(arguments, format);
    fputs("bend: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    stop(1);
}

static inline _Noreturn u64 nat_overflow(void) { fail("a Nat past the largest immediate 2^48-1"); }

static inline _Noreturn void array_too_deep(void) { fail("an array past the deepest block class 31"); }

static inline _Noreturn void fail_stop(void) { fail("runtime fail-stop"); }

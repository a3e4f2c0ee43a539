/* A fake of a binary that upstream's `bend` builds: its options and its fallbacks to the CPU.
   It prints 1024, and says on stderr how it ran. fake_bend.py defines the macros. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *threads = "default", *gpu = "auto";

static void die(const char *reason) {
    fprintf(stderr, "bend: %s\n", reason);
    exit(1);
}

static int take_option(char **words) {
    if (!strcmp(words[0], "--threads")) return threads = words[1], 1;
    if (!strcmp(words[0], "--gpu")) return gpu = words[1], 1;
    return 0;
}

static void read_arguments(char **words) {
    int for_program = 0, for_runtime = 0;
    for (; *words; words++) {
#if defined DEAF
        continue;
#elif RELEASE >= 38
        if (!for_program && !strcmp(*words, "--RTS")) for_program = 1;
        else if (!for_program && !strcmp(*words, "+RTS")) for_runtime = 1;
        else if (for_runtime && !strcmp(*words, "-RTS")) for_runtime = 0;
        else if (for_runtime) take_option(words++) ? (void)0 : die("unknown runtime option");
#else
        if (!for_program && !strcmp(*words, "--")) for_program = 1;
        else if (!for_program && take_option(words)) words++;
#endif
#ifndef DEAF
        else fprintf(stderr, "argument %s\n", *words);
#endif
    }
}

#ifdef BEND_CUDA
int cuInit(unsigned), cuCtxSynchronize(void);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
                   void **, void **);

static int use_gpu(void) {
    if (cuInit(0)) return 0;
    char path[4096] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 8) < 0 || access(strcat(path, ".gpu"), R_OK))
        fprintf(stderr, "bend: compiling the GPU program (%s is missing or stale)\n", path);
#ifndef BANG_ON_THE_CPU_POOL
    cuLaunchKernel(NULL, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    cuCtxSynchronize();
#endif
    return 1;
}
#define REFUSAL "cuInit failed: CUDA_ERROR_NO_DEVICE"
#else
static int use_gpu(void) { return 0; }
#define REFUSAL "this binary has no CUDA or Metal GPU support"
#endif

int main(int argc, char **argv) {
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) || space.rlim_cur != RLIM_INFINITY) die("reservation failed");
    read_arguments(argv + 1);
    if (!strcmp(threads, "0")) die("expected a thread count of 1 or more after --threads");
    int on_gpu = BANGS && strcmp(gpu, "off") && use_gpu();
    if (BANGS && !on_gpu && !strcmp(gpu, "on"))
        die(RELEASE >= 36   ? REFUSAL
            : RELEASE >= 32 ? "--gpu on, but this binary found no usable GPU (a CUDA GPU needs more)"
                            : "--gpu on, but this binary found no GPU device");
    fprintf(stderr, "threads=%s device=%s\n", threads, on_gpu ? "gpu" : "cpu");
    puts("1024");
    return 0;
}

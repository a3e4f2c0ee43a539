/* A fake of NVIDIA's driver, with one small device. It is defined against the real cuda.h, and refuses what the
 * real one would: a call without a context, a cubin for another card, a copy outside the allocation.
 *
 * It cannot run a cubin. It finds the kernel's text in the calling program, and compiles that as C++.
 *
 * Faults: -DDROP_LAUNCH=N reports the Nth launch as done without making it. -DFAIL_LAUNCH=N makes it crash.
 * -DNO_DEVICE, -DDRIVER_VERSION=12080, -DARCHITECTURE=70, -DRESIDENT_BLOCKS=6 and -DSTART_MS=2000 describe other machines.
 * With -DONE_USER, the card has no memory for a second process. */
#define _GNU_SOURCE
#include <cuda.h>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef DRIVER_VERSION
#define DRIVER_VERSION CUDA_VERSION
#endif
#ifndef ARCHITECTURE
#define ARCHITECTURE 90
#endif
#ifndef RESIDENT_BLOCKS
#define RESIDENT_BLOCKS 16
#endif
#ifndef START_MS
#define START_MS 0
#endif
#define MEMORY_BYTES ((size_t)512 << 20)
#define DEVICE_ADDRESS ((CUdeviceptr)1 << 60) /* no address of the host's */
#define REQUIRE(condition, error) if (!(condition)) return CUDA_ERROR_##error

static struct CUctx_st { int unused; } primary;
static __thread CUcontext current;
static int is_started;
static CUresult crash;
static char *memory;
static size_t memory_bytes;
static void (*become_thread)(unsigned, unsigned, unsigned);

CUresult cuInit(unsigned flags) {
#ifdef NO_DEVICE
    return CUDA_ERROR_NO_DEVICE;
#endif
    REQUIRE(flags == 0, INVALID_VALUE);
    is_started = 1;
    return CUDA_SUCCESS;
}

/* NVRTC asks any driver that it finds for these tables, which are private to NVIDIA. */
CUresult cuGetExportTable(const void **table, const CUuuid *name) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuGetErrorName(CUresult error, const char **name) {
#define NAME(known) if (error == CUDA_ERROR_##known) return *name = "CUDA_ERROR_" #known, CUDA_SUCCESS;
    NAME(NO_DEVICE) NAME(INVALID_VALUE) NAME(NOT_INITIALIZED) NAME(INVALID_CONTEXT) NAME(INVALID_IMAGE)
    NAME(NO_BINARY_FOR_GPU) NAME(NOT_FOUND) NAME(OUT_OF_MEMORY) NAME(ILLEGAL_ADDRESS)
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version) { return *version = DRIVER_VERSION, CUDA_SUCCESS; }

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    REQUIRE(is_started, NOT_INITIALIZED);
    REQUIRE(ordinal == 0, INVALID_VALUE);
    return *device = 0, CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device) { return snprintf(name, room, "Fake GPU"), CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 2, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = ARCHITECTURE / 10, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = ARCHITECTURE % 10, CUDA_SUCCESS;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    REQUIRE(is_started, NOT_INITIALIZED);
#ifdef ONE_USER
    REQUIRE(!flock(open(FOLDER, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB), OUT_OF_MEMORY);
#endif
    usleep(START_MS * 1000);
    return *context = &primary, CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    REQUIRE(context == &primary, INVALID_CONTEXT);
    return current = context, CUDA_SUCCESS;
}

static void *compile_own_kernel(void) {
    static const char start[] = "/* A kernel emitted by bendlet";
    int program = open("/proc/self/exe", O_RDONLY);
    size_t length = (size_t)lseek(program, 0, SEEK_END);
    char *text = memmem(mmap(NULL, length, PROT_READ, MAP_PRIVATE, program, 0), length, start, sizeof start - 1);
    if (!text) return NULL;
    unsigned long long hash = 0;
    for (char *at = text; *at; at++) hash = hash * 1000003 + (unsigned char)*at;
    char library[4096], source[4096], output[4096];
    snprintf(library, sizeof library, FOLDER "/%llx.so", hash);
    snprintf(source, sizeof source, FOLDER "/%d.cc", getpid());
    snprintf(output, sizeof output, FOLDER "/%d.so", getpid());
    if (access(library, R_OK)) {
        FILE *file = fopen(source, "w");
        fputs(text, file);
        fclose(file);
        char *command[] = {"c++", "-std=c++20", "-O1", "-w", "-ffp-contract=off", "-fPIC", "-shared",
                           "-include", DEVICE_HEADER, source, "-o", output, NULL};
        pid_t compiler;
        if (posix_spawnp(&compiler, command[0], NULL, NULL, command, environ)) return NULL;
        waitpid(compiler, NULL, 0);
        rename(output, library);
    }
    return dlopen(library, RTLD_NOW);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    const Elf64_Ehdr *cubin = image;
    REQUIRE(current, INVALID_CONTEXT);
    REQUIRE(!memcmp(cubin->e_ident, ELFMAG, SELFMAG) && cubin->e_machine == EM_CUDA, INVALID_IMAGE);
    REQUIRE((cubin->e_flags >> 8 & 0xFF) == ARCHITECTURE, NO_BINARY_FOR_GPU);
    REQUIRE(*module = compile_own_kernel(), INVALID_IMAGE);
    become_thread = dlsym(*module, "become_thread");
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    REQUIRE(*function = dlsym(module, name), NOT_FOUND);
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int block_size, size_t shared) {
    REQUIRE(function && block_size > 0, INVALID_VALUE);
    return *blocks = RESIDENT_BLOCKS, CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    REQUIRE(current, INVALID_CONTEXT);
    return crash;
}

CUresult cuMemGetInfo(size_t *unused, size_t *all) {
    REQUIRE(current, INVALID_CONTEXT);
    return *unused = MEMORY_BYTES - memory_bytes, *all = MEMORY_BYTES, CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    REQUIRE(current, INVALID_CONTEXT);
    REQUIRE(!memory && bytes <= MEMORY_BYTES, OUT_OF_MEMORY);
    memory = memset(malloc(bytes), 0xA5, memory_bytes = bytes); /* a real one is not cleared either */
    return *address = DEVICE_ADDRESS, CUDA_SUCCESS;
}

static CUresult may_copy(CUdeviceptr address, size_t bytes) {
    REQUIRE(current, INVALID_CONTEXT);
    REQUIRE(address >= DEVICE_ADDRESS && address - DEVICE_ADDRESS + bytes <= memory_bytes, INVALID_VALUE);
    return crash;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
    if (!may_copy(to, bytes)) memcpy(memory + (to - DEVICE_ADDRESS), from, bytes);
    return may_copy(to, bytes);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
    if (!may_copy(from, bytes)) memcpy(to, memory + (from - DEVICE_ADDRESS), bytes);
    return may_copy(from, bytes);
}

typedef struct { void (*kernel)(char *); unsigned first, blocks, block_size; } Share;

static void *run_every_other_block(void *argument) {
    Share *share = argument;
    for (unsigned block = share->first; block < share->blocks; block += 2) {
        for (unsigned thread = 0; thread < share->block_size; thread++) {
            become_thread(block, share->block_size, thread);
            share->kernel(memory);
        }
    }
    return NULL;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **arguments,
                        void **extra) {
    static int launches;
    launches++;
    REQUIRE(current, INVALID_CONTEXT);
    REQUIRE(grid_x && block_x && block_x <= 1024 && grid_y * grid_z * block_y * block_z == 1, INVALID_VALUE);
    REQUIRE(*(CUdeviceptr *)arguments[0] == DEVICE_ADDRESS && !extra, INVALID_VALUE);
#ifdef DROP_LAUNCH
    if (launches == DROP_LAUNCH) return CUDA_SUCCESS;
#endif
#ifdef FAIL_LAUNCH
    if (launches == FAIL_LAUNCH) return crash = CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_SUCCESS; /* a later call says so */
#endif
    Share even = {(void (*)(char *))function, 0, grid_x, block_x}, odd = {even.kernel, 1, grid_x, block_x};
    pthread_t other;
    pthread_create(&other, NULL, run_every_other_block, &odd);
    run_every_other_block(&even);
    pthread_join(other, NULL);
    return CUDA_SUCCESS;
}

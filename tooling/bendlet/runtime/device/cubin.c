/* Compiles the kernel for one of NVIDIA's architectures with NVRTC, and keeps the result in the user's cache. */

/* From nvrtc.h, which the tests put before this file to check it. */
#ifndef __NVRTC_H__
typedef unsigned nvrtcResult;
typedef struct _nvrtcProgram *nvrtcProgram;
enum {
    NVRTC_ERROR_INVALID_OPTION = 5,
};
#endif

#define NVRTC_FUNCTIONS(X) \
    X(nvrtcResult, nvrtcVersion, int *, int *) \
    X(nvrtcResult, nvrtcCreateProgram, nvrtcProgram *, const char *, const char *, int, const char *const *, \
      const char *const *) \
    X(nvrtcResult, nvrtcCompileProgram, nvrtcProgram, int, const char *const *) \
    X(nvrtcResult, nvrtcGetProgramLogSize, nvrtcProgram, size_t *) \
    X(nvrtcResult, nvrtcGetProgramLog, nvrtcProgram, char *) \
    X(nvrtcResult, nvrtcGetCUBINSize, nvrtcProgram, size_t *) \
    X(nvrtcResult, nvrtcGetCUBIN, nvrtcProgram, char *) \
    X(nvrtcResult, nvrtcDestroyProgram, nvrtcProgram *)

#define OLDEST_NVRTC 12

typedef struct { char *bytes; size_t length; } Cubin;

static struct { NVRTC_FUNCTIONS(DECLARE_FUNCTION) } nvrtc;

/* Looks on the loader's path, and then where toolkits are installed. */
static void *find_nvrtc(int major) {
    const char *homes[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda", "/opt/cuda"};
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "libnvrtc.so.%d", major);
    void *library = dlopen(path, RTLD_NOW);
    for (size_t place = 0; !library && place < 2 * sizeof homes / sizeof *homes; place++) {
        if (!homes[place / 2]) continue;
        snprintf(path, sizeof path, "%s/%s/libnvrtc.so.%d", homes[place / 2], place % 2 ? "lib" : "lib64", major);
        library = dlopen(path, RTLD_NOW);
    }
    return library;
}

/* NVRTC opens this library by its bare name, which fails if their folder is off the loader's path. */
static void load_builtins(void) {
    Dl_info about;
    char path[PATH_BYTES];
    int major = 0, minor = 0;
    if (nvrtc.nvrtcVersion(&major, &minor) || !dladdr((void *)nvrtc.nvrtcVersion, &about)) return;
    const char *slash = strrchr(about.dli_fname, '/');
    int folder = slash ? (int)(slash + 1 - about.dli_fname) : 0;
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d", folder, about.dli_fname, major, minor);
    dlopen(path, RTLD_NOW);
}

/* `driver` is 12080 for CUDA 12.8. A driver runs the cubins of its own major version and of older ones. */
static const char *load_nvrtc(int driver) {
    static char reason[128];
    void *library = NULL;
    for (int major = driver / 1000; !library && major >= OLDEST_NVRTC; major--) library = find_nvrtc(major);
    for (int major = driver / 1000 + 1; !library && major <= driver / 1000 + 3; major++) {
        if (!find_nvrtc(major)) continue;
        snprintf(reason, sizeof reason, "the toolkit, CUDA %d, is newer than NVIDIA's driver, which is for CUDA %d.%d",
                 major, driver / 1000, driver % 1000 / 10);
        return reason;
    }
    if (!library) return "CUDA has a device, but libnvrtc, which is part of its toolkit, is not installed";
#define LOAD_NVRTC(Result, name, ...) \
    if (!(nvrtc.name = (Result (*)(__VA_ARGS__))dlsym(library, #name))) return "libnvrtc lacks " #name;
    NVRTC_FUNCTIONS(LOAD_NVRTC)
    load_builtins();
    return NULL;
}

/* Gives the reason if this machine has no compiler for the architecture. */
static const char *compile_cubin(Cubin *cubin, int architecture, int driver) {
    static char reason[128];
    const char *missing = load_nvrtc(driver);
    if (missing) return missing;
    char target[64];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    const char *flags[] = {target, "--std=c++20", "--fmad=false"};
    nvrtcProgram program;
    nvrtcResult error = nvrtc.nvrtcCreateProgram(&program, device_source, "kernel.cu", 0, NULL, NULL);
    if (error) fail("device fault: NVRTC could not start (error %d)", (int)error);
    error = nvrtc.nvrtcCompileProgram(program, sizeof flags / sizeof *flags, flags);
    if (error == NVRTC_ERROR_INVALID_OPTION) {
        int major = 0, minor = 0;
        nvrtc.nvrtcVersion(&major, &minor);
        snprintf(reason, sizeof reason, "NVRTC %d.%d cannot compile for this card, sm_%d", major, minor, architecture);
        return reason;
    }
    if (error || (error = nvrtc.nvrtcGetCUBINSize(program, &cubin->length))
        || (error = nvrtc.nvrtcGetCUBIN(program, cubin->bytes = resized(NULL, cubin->length)))) {
        size_t length = 0;
        nvrtc.nvrtcGetProgramLogSize(program, &length);
        char *log = memset(resized(NULL, length + 1), 0, length + 1);
        nvrtc.nvrtcGetProgramLog(program, log);
        fail("device fault: NVRTC could not build the kernel (error %d)\n%s", (int)error, log);
    }
    nvrtc.nvrtcDestroyProgram(&program);
    return NULL;
}

/* A cached cubin ends with this hash of itself, since the driver is given no length and may crash on half a file. */
static u64 cubin_hash(Cubin cubin) {
    u64 hash = 0xCBF29CE484222325u;
    for (size_t index = 0; index < cubin.length; index++) hash = (hash ^ (unsigned char)cubin.bytes[index]) * 0x100000001B3u;
    return hash;
}

static int cubin_path(char path[PATH_BYTES], int architecture, int driver) {
    char name[128];
    snprintf(name, sizeof name, KERNEL_DIGEST "-sm_%d-%d.cubin", architecture, driver);
    return cache_path(path, name);
}

static Cubin cached_cubin(int architecture, int driver) {
    char path[PATH_BYTES];
    struct stat about;
    u64 hash;
    FILE *file = cubin_path(path, architecture, driver) ? fopen(path, "rb") : NULL;
    if (!file) return (Cubin){0};
    Cubin cubin = {0};
    if (!fstat(fileno(file), &about) && (size_t)about.st_size > sizeof hash) {
        cubin.length = (size_t)about.st_size - sizeof hash;
        cubin.bytes = resized(NULL, cubin.length);
        if (!fread(cubin.bytes, cubin.length, 1, file) || !fread(&hash, sizeof hash, 1, file) || hash != cubin_hash(cubin)) {
            free(cubin.bytes);
            cubin.bytes = NULL;
        }
    }
    fclose(file);
    return cubin;
}

/* If this fails, the next run only has to compile again. */
static void cache_cubin(Cubin cubin, int architecture, int driver) {
    char path[PATH_BYTES];
    if (!cubin_path(path, architecture, driver)) return;
    FILE *file = fopen(path, "wb");
    if (!file) return;
    u64 hash = cubin_hash(cubin);
    fwrite(cubin.bytes, cubin.length, 1, file);
    fwrite(&hash, sizeof hash, 1, file);
    fclose(file);
}

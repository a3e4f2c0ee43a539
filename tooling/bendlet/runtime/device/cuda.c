/* The driver for NVIDIA's GPUs. It loads a cubin for the card's own architecture, since a driver refuses PTX
 * that is newer than itself. */

/* From cuda.h, which the tests put before this file to check it. */
#ifndef CUDA_VERSION
typedef unsigned CUresult, CUdevice_attribute;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
enum {
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
};
#endif

#define CUDA_FUNCTIONS(X) \
    X(CUresult, cuInit, unsigned) \
    X(CUresult, cuGetErrorName, CUresult, const char **) \
    X(CUresult, cuDriverGetVersion, int *) \
    X(CUresult, cuDeviceGet, CUdevice *, int) \
    X(CUresult, cuDeviceGetName, char *, int, CUdevice) \
    X(CUresult, cuDeviceGetAttribute, int *, CUdevice_attribute, CUdevice) \
    X(CUresult, cuDevicePrimaryCtxRetain, CUcontext *, CUdevice) \
    X(CUresult, cuCtxSetCurrent, CUcontext) \
    X(CUresult, cuCtxSynchronize, void) \
    X(CUresult, cuOccupancyMaxActiveBlocksPerMultiprocessor, int *, CUfunction, int, size_t) \
    X(CUresult, cuModuleLoadData, CUmodule *, const void *) \
    X(CUresult, cuModuleGetFunction, CUfunction *, CUmodule, const char *) \
    X(CUresult, cuMemGetInfo_v2, size_t *, size_t *) \
    X(CUresult, cuMemAlloc_v2, CUdeviceptr *, size_t) \
    X(CUresult, cuMemcpyHtoD_v2, CUdeviceptr, const void *, size_t) \
    X(CUresult, cuMemcpyDtoH_v2, void *, CUdeviceptr, size_t) \
    X(CUresult, cuLaunchKernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      CUstream, void **, void **)

static struct {
    CUDA_FUNCTIONS(DECLARE_FUNCTION)
    CUdevice device;
    CUcontext context;
    CUfunction kernel;
    CUdeviceptr memory;
} cuda;

static const char *cuda_error(CUresult error) {
    const char *name = NULL;
    return cuda.cuGetErrorName(error, &name) || !name ? "an unknown CUDA error" : name;
}

static void cuda_require(CUresult error, const char *step) {
    if (error) fail("device fault: %s failed with %s", step, cuda_error(error));
}

static int cuda_attribute(CUdevice_attribute attribute) {
    int value = 0;
    cuda_require(cuda.cuDeviceGetAttribute(&value, attribute, cuda.device), "asking about the device");
    return value;
}

/* Any thread may make a ! call, and each has a current context of its own. */
static void cuda_enter(void) { cuda_require(cuda.cuCtxSetCurrent(cuda.context), "choosing the device"); }

static const char *cuda_load_kernel(void) {
    int driver = 0;
    cuda_require(cuda.cuDriverGetVersion(&driver), "asking about the driver");
    int architecture = 10 * cuda_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                       + cuda_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    CUmodule module;
    Cubin cubin = cached_cubin(architecture, driver);
    if (!cubin.bytes || cuda.cuModuleLoadData(&module, cubin.bytes)) {
        free(cubin.bytes);
        const char *obstacle = compile_cubin(&cubin, architecture, driver);
        if (obstacle) return obstacle;
        cuda_require(cuda.cuModuleLoadData(&module, cubin.bytes), "loading the kernel");
        cache_cubin(cubin, architecture, driver);
    }
    free(cubin.bytes);
    cuda_require(cuda.cuModuleGetFunction(&cuda.kernel, module, "run_tasks"), "finding the kernel");
    return NULL;
}

static const char *cuda_open(DeviceSize *size) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) return "libcuda.so.1 is not installed";
#define LOAD_CUDA(Result, name, ...) \
    if (!(cuda.name = (Result (*)(__VA_ARGS__))dlsym(library, #name))) return "NVIDIA's driver lacks " #name;
    CUDA_FUNCTIONS(LOAD_CUDA)
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0); /* one stream is used, and each connection slows the start */
    CUresult error = cuda.cuInit(0);
    if (error || (error = cuda.cuDeviceGet(&cuda.device, 0))) return cuda_error(error);
    cuda_require(cuda.cuDevicePrimaryCtxRetain(&cuda.context, cuda.device), "opening the device");
    cuda_enter();
    const char *obstacle = cuda_load_kernel();
    if (obstacle) return obstacle;
    cuda_require(cuda.cuDeviceGetName(device_log.name, sizeof device_log.name - 1, cuda.device), "naming the device");
    size_t free_bytes = 0, all_bytes = 0;
    cuda_require(cuda.cuMemGetInfo_v2(&free_bytes, &all_bytes), "asking about the device's memory");
    int groups = 0; /* that fit on one multiprocessor, with the registers that this kernel needs */
    cuda_require(cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&groups, cuda.kernel, GPU_GROUP, 0), "asking about the kernel");
    u32 items = (u32)((groups ? groups : 1) * GPU_GROUP * cuda_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    *size = (DeviceSize){items, all_bytes / 4 < free_bytes / 2 ? all_bytes / 4 : free_bytes / 2};
    return NULL;
}

static void cuda_allocate(u64 bytes) { cuda_require(cuda.cuMemAlloc_v2(&cuda.memory, bytes), "allocating device memory"); }

static void cuda_write(u64 offset, const void *from, u64 bytes) {
    cuda_enter();
    cuda_require(cuda.cuMemcpyHtoD_v2(cuda.memory + offset, from, bytes), "a write");
}

static void cuda_read(u64 offset, void *to, u64 bytes) {
    cuda_enter();
    cuda_require(cuda.cuMemcpyDtoH_v2(to, cuda.memory + offset, bytes), "a read");
}

static void cuda_launch(u32 items) {
    void *arguments[] = {&cuda.memory};
    u32 groups = (items + GPU_GROUP - 1) / GPU_GROUP;
    cuda_enter();
    cuda_require(cuda.cuLaunchKernel(cuda.kernel, groups, 1, 1, GPU_GROUP, 1, 1, 0, NULL, arguments, NULL), "a launch");
    cuda_require(cuda.cuCtxSynchronize(), "the kernel");
}

static const Driver cuda_driver = {cuda_open, cuda_allocate, cuda_write, cuda_read, cuda_launch};

/* The driver for OpenCL 1.2. */

#ifdef __APPLE__
#define OPENCL_LIBRARY "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#else
#define OPENCL_LIBRARY "libOpenCL.so.1"
#endif

#define ITEMS_A_UNIT 1024 /* of a GPU; OpenCL does not say how many fit */

/* From the OpenCL 1.2 specification. Every object is an opaque pointer. */
enum {
    CL_DEVICE_TYPE_CPU = 2,
    CL_DEVICE_TYPE_GPU = 4,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
    CL_DEVICE_NAME = 0x102B,
    CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032,
    CL_FP_DENORM = 1,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7,
    CL_MEM_READ_WRITE = 1,
    CL_PROGRAM_BUILD_LOG = 0x1183,
    CL_KERNEL_WORK_GROUP_SIZE = 0x11B0,
};

#define OPENCL_FUNCTIONS(X) \
    X(int, GetPlatformIDs, u32, void **, u32 *) \
    X(int, GetDeviceIDs, void *, u64, u32, void **, u32 *) \
    X(int, GetDeviceInfo, void *, u32, size_t, void *, size_t *) \
    X(void *, CreateContext, void *, u32, void **, void *, void *, int *) \
    X(void *, CreateCommandQueue, void *, void *, u64, int *) \
    X(void *, CreateProgramWithSource, void *, u32, const char **, const size_t *, int *) \
    X(int, BuildProgram, void *, u32, void **, const char *, void *, void *) \
    X(int, GetProgramBuildInfo, void *, void *, u32, size_t, void *, size_t *) \
    X(void *, CreateKernel, void *, const char *, int *) \
    X(int, GetKernelWorkGroupInfo, void *, void *, u32, size_t, void *, size_t *) \
    X(void *, CreateBuffer, void *, u64, size_t, void *, int *) \
    X(int, SetKernelArg, void *, u32, size_t, const void *) \
    X(int, EnqueueNDRangeKernel, void *, void *, u32, size_t *, size_t *, size_t *, u32, void *, void *) \
    X(int, Finish, void *) \
    X(int, EnqueueReadBuffer, void *, void *, u32, size_t, size_t, void *, u32, void *, void *) \
    X(int, EnqueueWriteBuffer, void *, void *, u32, size_t, size_t, const void *, u32, void *, void *)

static struct {
    OPENCL_FUNCTIONS(DECLARE_FUNCTION)
    void *device, *context, *queue, *program, *kernel, *memory;
    size_t group;
} cl;

static void opencl_require(int error, const char *step) {
    if (error) fail("device fault: %s failed with OpenCL error %d", step, error);
}

static u64 opencl_property(u32 property) {
    u64 value = 0;
    cl.GetDeviceInfo(cl.device, property, sizeof value, &value, NULL);
    return value;
}

static const char *opencl_find_device(void) {
    int wants_gpu = options.device == DEVICE_GPU;
    /* A tool such as Oclgrind preloads an OpenCL of its own. */
    void *library = dlopen(dlsym(RTLD_DEFAULT, "clGetPlatformIDs") ? NULL : OPENCL_LIBRARY, RTLD_NOW);
    if (!library) return OPENCL_LIBRARY " is not installed";
#define LOAD_OPENCL(Result, name, ...) \
    if (!(cl.name = (Result (*)(__VA_ARGS__))dlsym(library, "cl" #name))) return "OpenCL lacks cl" #name;
    OPENCL_FUNCTIONS(LOAD_OPENCL)
    void *platforms[16];
    u32 count = 0;
    if (cl.GetPlatformIDs(16, platforms, &count) || !count) return "no OpenCL driver is installed";
    for (u32 index = 0; index < count && index < 16; index++) {
        if (cl.GetDeviceIDs(platforms[index], wants_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &cl.device, NULL))
            continue;
        /* A simulator may claim to be of every type. */
        if (!wants_gpu || !(opencl_property(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)) return NULL;
    }
    return "OpenCL lists none";
}

static void opencl_build_kernel(void) {
    u64 exact = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (DEVICE_NEEDS_F32 && (opencl_property(CL_DEVICE_SINGLE_FP_CONFIG) & exact) != exact)
        fail("%s cannot round F32 as Bend does", device_log.name);
    if (DEVICE_NEEDS_DOUBLE && !opencl_property(CL_DEVICE_DOUBLE_FP_CONFIG))
        fail("%s has no double precision, which F32's library functions need", device_log.name);
    int error;
    const char *source = device_source;
    cl.program = cl.CreateProgramWithSource(cl.context, 1, &source, NULL, &error);
    opencl_require(error, "loading the program");
    char flags[128];
    snprintf(flags, sizeof flags, "-cl-std=CL1.2 -w -DON_A_CPU=%d %s", options.device == DEVICE_CPU,
             DEVICE_NEEDS_F32 ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
    if ((error = cl.BuildProgram(cl.program, 1, &cl.device, flags, NULL, NULL))) {
        size_t length = 0;
        cl.GetProgramBuildInfo(cl.program, cl.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
        char *log = memset(resized(NULL, length + 1), 0, length + 1);
        cl.GetProgramBuildInfo(cl.program, cl.device, CL_PROGRAM_BUILD_LOG, length, log, NULL);
        fail("device fault: the driver could not build the kernel (OpenCL error %d)\n%s", error, log);
    }
    cl.kernel = cl.CreateKernel(cl.program, "run_tasks", &error);
    opencl_require(error, "creating the kernel");
}

static const char *opencl_open(DeviceSize *size) {
    const char *missing = opencl_find_device();
    if (missing) return missing;
    cl.GetDeviceInfo(cl.device, CL_DEVICE_NAME, sizeof device_log.name - 1, device_log.name, NULL);
    int error;
    cl.context = cl.CreateContext(NULL, 1, &cl.device, NULL, NULL, &error);
    opencl_require(error, "opening the device");
    cl.queue = cl.CreateCommandQueue(cl.context, cl.device, 0, &error);
    opencl_require(error, "creating a queue");
    opencl_build_kernel();

    /* A CPU runs a group on one core, so there a group is one work-item. */
    size_t largest_group = 1;
    cl.GetKernelWorkGroupInfo(cl.kernel, cl.device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &largest_group, NULL);
    cl.group = options.device == DEVICE_CPU ? 1 : largest_group < GPU_GROUP ? largest_group : GPU_GROUP;
    u32 items = (u32)opencl_property(CL_DEVICE_MAX_COMPUTE_UNITS) * (options.device == DEVICE_CPU ? 1 : ITEMS_A_UNIT);
    *size = (DeviceSize){items, opencl_property(CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
    return NULL;
}

static void opencl_allocate(u64 bytes) {
    int error;
    cl.memory = cl.CreateBuffer(cl.context, CL_MEM_READ_WRITE, bytes, NULL, &error);
    opencl_require(error, "allocating device memory");
    opencl_require(cl.SetKernelArg(cl.kernel, 0, sizeof cl.memory, &cl.memory), "passing a buffer");
}

static void opencl_write(u64 offset, const void *from, u64 bytes) {
    opencl_require(cl.EnqueueWriteBuffer(cl.queue, cl.memory, 1, offset, bytes, from, 0, NULL, NULL), "a write");
}

static void opencl_read(u64 offset, void *to, u64 bytes) {
    opencl_require(cl.EnqueueReadBuffer(cl.queue, cl.memory, 1, offset, bytes, to, 0, NULL, NULL), "a read");
}

static void opencl_launch(u32 items) {
    size_t padded = (items + cl.group - 1) / cl.group * cl.group;
    opencl_require(cl.EnqueueNDRangeKernel(cl.queue, cl.kernel, 1, NULL, &padded, &cl.group, 0, NULL, NULL), "a launch");
    opencl_require(cl.Finish(cl.queue), "the kernel");
}

static const Driver opencl_driver = {opencl_open, opencl_allocate, opencl_write, opencl_read, opencl_launch};

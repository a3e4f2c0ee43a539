/* Runs ! calls on an OpenCL device. The library is loaded at run time, so this needs no headers to build.
 *
 * Tasks lie in one buffer, level after level of the fork tree. The host launches the deepest level. If that
 * spawns tasks, they are the next level; if not, the level is done, and the one above it is launched again. */

#include <dlfcn.h>

#ifdef __APPLE__
#define OPENCL_LIBRARY "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#else
#define OPENCL_LIBRARY "libOpenCL.so.1"
#endif

#define GPU_WIDTH (1u << 18) /* a level this wide splits no further: it fills the largest GPUs */
#define CPU_WIDTH (1u << 14)
#define GPU_GROUP 64
#define MAX_LEVELS 64
#define SPLITTING_LAUNCHES 1024 /* after this many under one fork of the root, the rest is left unsplit */

/* From the OpenCL 1.2 specification. Every object is an opaque pointer. */
enum {
    CL_DEVICE_TYPE_CPU = 2,
    CL_DEVICE_TYPE_GPU = 4,
    CL_DEVICE_TYPE = 0x1000,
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
    X(int, EnqueueReadBuffer, void *, void *, u32, size_t, size_t, void *, u32, void *, void *) \
    X(int, EnqueueWriteBuffer, void *, void *, u32, size_t, size_t, const void *, u32, void *, void *)

#define DECLARE_FUNCTION(Result, name, ...) Result (*name)(__VA_ARGS__);
static struct { OPENCL_FUNCTIONS(DECLARE_FUNCTION) } cl;

static struct {
    void *id, *context, *queue, *program, *kernel, *tasks, *status;
    u32 width, capacity;
    size_t group;
} device;

static void require(int error, const char *step) {
    if (error) fail("device fault: %s failed with OpenCL error %d", step, error);
}

static u64 device_property(u32 property) {
    u64 value = 0;
    cl.GetDeviceInfo(device.id, property, sizeof value, &value, NULL);
    return value;
}

static void find_device(void) {
    int wants_gpu = options.device == DEVICE_GPU;
    const char *missing = wants_gpu ? "--gpu on, but this binary found no GPU device"
                                    : "--gpu cpu-device, but this binary found no OpenCL CPU device";
    void *library = dlopen(OPENCL_LIBRARY, RTLD_NOW);
    if (!library) fail("%s (" OPENCL_LIBRARY " is not installed)", missing);
#define LOAD_FUNCTION(Result, name, ...) \
    if (!(cl.name = (Result (*)(__VA_ARGS__))dlsym(library, "cl" #name))) fail("%s (no cl" #name ")", missing);
    OPENCL_FUNCTIONS(LOAD_FUNCTION)
    void *platforms[16];
    u32 count = 0;
    if (cl.GetPlatformIDs(16, platforms, &count) || !count) fail("%s (no OpenCL driver is installed)", missing);
    for (u32 index = 0; index < count && index < 16; index++) {
        if (cl.GetDeviceIDs(platforms[index], wants_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device.id, NULL))
            continue;
        /* A simulator may claim to be of every type. */
        if (!wants_gpu || !(device_property(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)) return;
    }
    fail("%s", missing);
}

static void build_kernel(void) {
    u64 exact = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (DEVICE_NEEDS_F32 && (device_property(CL_DEVICE_SINGLE_FP_CONFIG) & exact) != exact)
        fail("%s cannot round F32 as Bend does", device_log.name);
    if (DEVICE_NEEDS_DOUBLE && !device_property(CL_DEVICE_DOUBLE_FP_CONFIG))
        fail("%s has no double precision, which F32's library functions need", device_log.name);
    int error;
    const char *source = device_source;
    device.program = cl.CreateProgramWithSource(device.context, 1, &source, NULL, &error);
    require(error, "loading the program");
    char flags[128];
    snprintf(flags, sizeof flags, "-cl-std=CL1.2 -w -DSTACK_WORDS=%u %s", options.device_stack_words,
             DEVICE_NEEDS_F32 ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
    if ((error = cl.BuildProgram(device.program, 1, &device.id, flags, NULL, NULL))) {
        size_t length = 0;
        cl.GetProgramBuildInfo(device.program, device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
        char *log = memset(resized(NULL, length + 1), 0, length + 1);
        cl.GetProgramBuildInfo(device.program, device.id, CL_PROGRAM_BUILD_LOG, length, log, NULL);
        fail("device fault: the driver could not build the kernel (OpenCL error %d)\n%s", error, log);
    }
    device.kernel = cl.CreateKernel(device.program, "run_tasks", &error);
    require(error, "creating the kernel");
}

static void *create_buffer(u32 argument, size_t words) {
    int error;
    void *buffer = cl.CreateBuffer(device.context, CL_MEM_READ_WRITE, words * 4, NULL, &error);
    require(error, "allocating device memory");
    require(cl.SetKernelArg(device.kernel, argument, sizeof buffer, &buffer), "passing a buffer");
    return buffer;
}

static void open_device(void) {
    find_device();
    cl.GetDeviceInfo(device.id, CL_DEVICE_NAME, sizeof device_log.name - 1, device_log.name, NULL);
    int error;
    device.context = cl.CreateContext(NULL, 1, &device.id, NULL, NULL, &error);
    require(error, "opening the device");
    device.queue = cl.CreateCommandQueue(device.context, device.id, 0, &error);
    require(error, "creating a queue");
    build_kernel();

    /* On a CPU, a group of one lets the driver hand out uneven tasks evenly. */
    size_t largest_group = 1;
    cl.GetKernelWorkGroupInfo(device.kernel, device.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &largest_group, NULL);
    device.group = options.device == DEVICE_CPU ? 1 : largest_group < GPU_GROUP ? largest_group : GPU_GROUP;
    device.width = options.device == DEVICE_CPU ? CPU_WIDTH : GPU_WIDTH;
    u64 fitting = device_property(CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 4;
    if (fitting > UINT32_MAX) fitting = UINT32_MAX; /* the kernel indexes words with a u32 */
    while (device.width > 1 && (u64)4 * device.width * TASK_WORDS > fitting) device.width /= 2;
    device.capacity = 4 * device.width;
    device.tasks = create_buffer(0, (size_t)device.capacity * TASK_WORDS);
    device.status = create_buffer(1, STATUS_WORDS);
}

/* Runs the tasks from `level` up to `next_level`, and gives the number that they spawned. */
static u32 launch(u32 level, u32 next_level, u32 may_split) {
    static const u32 cleared[STATUS_WORDS];
    u32 status[STATUS_WORDS], arguments[] = {level, next_level, may_split};
    require(cl.EnqueueWriteBuffer(device.queue, device.status, 0, 0, sizeof cleared, cleared, 0, NULL, NULL), "a write");
    for (u32 index = 0; index < 3; index++)
        require(cl.SetKernelArg(device.kernel, 2 + index, sizeof(u32), &arguments[index]), "passing an argument");
    size_t items = (next_level - level + device.group - 1) / device.group * device.group;
    require(cl.EnqueueNDRangeKernel(device.queue, device.kernel, 1, NULL, &items, &device.group, 0, NULL, NULL), "a launch");
    require(cl.EnqueueReadBuffer(device.queue, device.status, 1, 0, sizeof status, status, 0, NULL, NULL), "the kernel");
    device_log.launches++;
    if (status[STATUS_FAULT] == FAULT_NAT) nat_overflow();
    if (status[STATUS_FAULT] == FAULT_STACK)
        fail("device stack overflow: a recursion needs more than %u words (+RTS --gpu-stack sets this)",
             options.device_stack_words);
    if (status[STATUS_ENDED] != next_level - level)
        fail("device fault: a launch was lost; %u of its %u tasks ran", status[STATUS_ENDED], next_level - level);
    return status[STATUS_SPAWNED];
}

/* Runs one call. `stack` holds its first stack, and then its result. Task 0 is only the place for that result. */
static void run_on_device(u32 *stack, u32 height, u32 result_words) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    u32 root[TASK_WORDS] = {[TASK_HEIGHT] = height, [TASK_DESTINATION] = 0};
    memcpy(root + TASK_STACK, stack, height * sizeof *stack);
    require(cl.EnqueueWriteBuffer(device.queue, device.tasks, 1, sizeof root, sizeof root, root, 0, NULL, NULL), "a write");
    u32 starts[MAX_LEVELS + 1] = {1, 2}, launches = 0;
    for (int depth = 0; depth >= 0;) {
        u32 end = starts[depth + 1], count = end - starts[depth];
        launches = depth ? launches + 1 : 0;
        u32 may_split = count < device.width && depth + 1 < MAX_LEVELS && launches < SPLITTING_LAUNCHES
                        && (u64)count * WIDEST_FORK <= device.capacity - end;
        u32 spawned = launch(starts[depth], end, may_split);
        if (spawned) starts[++depth + 1] = end + spawned;
        else depth--;
    }
    require(cl.EnqueueReadBuffer(device.queue, device.tasks, 1, 0, result_words * 4, stack, 0, NULL, NULL), "a read");
    pthread_mutex_unlock(&lock);
}

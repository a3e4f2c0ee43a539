/* Put before a bendlet program with `-include`, this makes the real OpenCL driver seem faulty.
 * -DDROP_LAUNCH=N reports the Nth launch as done without making it. -DINEXACT_F32 denies exact F32.
 * -DNO_BUILD has the real driver reject the kernel. -DPROFILE prints the real driver's own time for each launch. */
void *dlsym(void *, const char *);

int dprintf(int, const char *, ...);

static void *driver;
typedef __SIZE_TYPE__ Size;
static int (*real_launch)(void *, void *, unsigned, Size *, Size *, Size *, unsigned, void *, void *);
static int (*real_info)(void *, unsigned, Size, void *, Size *);

static int fake_launch(void *queue, void *kernel, unsigned dimensions, Size *offset, Size *items, Size *group,
                       unsigned waits, void *events, void *event) {
#ifdef DROP_LAUNCH
    static int launches;
    if (++launches == DROP_LAUNCH) return 0;
#endif
#ifdef PROFILE
    void *own;
    unsigned long long start, end;
    int error = real_launch(queue, kernel, dimensions, offset, items, group, waits, events, &own);
    ((int (*)(unsigned, void **))dlsym(driver, "clWaitForEvents"))(1, &own);
    int (*ask)(void *, unsigned, Size, void *, Size *) = dlsym(driver, "clGetEventProfilingInfo");
    if (!ask(own, 0x1282, sizeof start, &start, 0) && !ask(own, 0x1283, sizeof end, &end, 0)) dprintf(2, "profiled %llu\n", end - start);
    return error;
#endif
    return real_launch(queue, kernel, dimensions, offset, items, group, waits, events, event);
}

static void *profiling_queue(void *context, void *device, unsigned long long properties, int *error) {
    return ((void *(*)(void *, void *, unsigned long long, int *))dlsym(driver, "clCreateCommandQueue"))(context, device, 2, error);
}

static int failing_build(void *program, unsigned count, void **devices, const char *flags, void *notify, void *data) {
    int (*build)(void *, unsigned, void **, const char *, void *, void *) = dlsym(driver, "clBuildProgram");
    return build(program, count, devices, "-DON_A_CPU=0 -Drun_tasks=1", notify, data);
}

static int fake_info(void *device, unsigned property, Size size, void *value, Size *used) {
    int error = real_info(device, property, size, value, used);
#ifdef INEXACT_F32
    if (property == 0x101B) __builtin_memset(value, 0, size);
#endif
    return error;
}

void *fake_dlsym(void *library, const char *name) {
    void *real = dlsym(driver = library, name);
#ifdef PROFILE
    if (!__builtin_strcmp(name, "clCreateCommandQueue")) return (void *)profiling_queue;
#endif
#ifdef NO_BUILD
    if (!__builtin_strcmp(name, "clBuildProgram")) return (void *)failing_build;
#endif
    if (!__builtin_strcmp(name, "clEnqueueNDRangeKernel")) return real_launch = real, (void *)fake_launch;
    if (!__builtin_strcmp(name, "clGetDeviceInfo")) return real_info = real, (void *)fake_info;
    return real;
}
#define dlsym fake_dlsym

/* Put before a bendlet program with `-include`, this makes the real OpenCL driver seem faulty.
 * -DDROP_LAUNCH=N reports the Nth launch as done without making it. -DINEXACT_F32 denies exact F32. */
void *dlsym(void *, const char *);

typedef __SIZE_TYPE__ Size;
static int (*real_launch)(void *, void *, unsigned, Size *, Size *, Size *, unsigned, void *, void *);
static int (*real_info)(void *, unsigned, Size, void *, Size *);

static int fake_launch(void *queue, void *kernel, unsigned dimensions, Size *offset, Size *items, Size *group,
                       unsigned waits, void *events, void *event) {
#ifdef DROP_LAUNCH
    static int launches;
    if (++launches == DROP_LAUNCH) return 0;
#endif
    return real_launch(queue, kernel, dimensions, offset, items, group, waits, events, event);
}

static int fake_info(void *device, unsigned property, Size size, void *value, Size *used) {
    int error = real_info(device, property, size, value, used);
#ifdef INEXACT_F32
    if (property == 0x101B) __builtin_memset(value, 0, size);
#endif
    return error;
}

void *fake_dlsym(void *library, const char *name) {
    void *real = dlsym(library, name);
    if (!__builtin_strcmp(name, "clEnqueueNDRangeKernel")) return real_launch = real, (void *)fake_launch;
    if (!__builtin_strcmp(name, "clGetDeviceInfo")) return real_info = real, (void *)fake_info;
    return real;
}
#define dlsym fake_dlsym

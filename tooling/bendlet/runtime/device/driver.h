/* What the scheduler needs of a driver. Each loads its library at run time, so this needs no headers to build. */

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define GPU_GROUP 64

typedef struct {
    u32 items;        /* the work-items that it can run at once */
    u64 memory_bytes; /* what it is fair to ask for, in one piece */
} DeviceSize;

typedef struct {
    /* Finds a device, names it in `device_log` and builds the kernel. Gives the reason if it cannot be used. */
    const char *(*open)(DeviceSize *size);
    void (*allocate)(u64 bytes);
    void (*write)(u64 offset, const void *from, u64 bytes);
    void (*read)(u64 offset, void *to, u64 bytes);
    /* Waits for the kernel to end. */
    void (*launch)(u32 items);
} Driver;

#define DECLARE_FUNCTION(Result, name, ...) Result (*name)(__VA_ARGS__);

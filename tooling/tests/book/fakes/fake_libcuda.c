/* A fake of NVIDIA's driver, with one device that does no work. -DSTATUS=100 makes it find none. */
#include <stdio.h>

int cuInit(unsigned flags) { return STATUS; }
int cuDeviceGet(int *device, int ordinal) { return *device = 0; }
int cuDriverGetVersion(int *version) { return *version = 13000, 0; }
int cuDeviceGetName(char *name, int room, int device) { return snprintf(name, room, "Fake GPU"), 0; }
int cuLaunchKernel(void) { return 0; }

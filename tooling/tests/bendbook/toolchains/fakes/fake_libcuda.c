/* A fake of NVIDIA's driver, with one device that does no work. -DSTATUS=100 makes it find none. */
#include <stdio.h>
#include <unistd.h>

#ifndef DRIVER_VERSION
#define DRIVER_VERSION 13000
#endif

int cuInit(unsigned flags) { return STATUS; }
int cuDeviceGet(int *device, int ordinal) { return *device = 0; }
int cuDriverGetVersion(int *version) { return *version = DRIVER_VERSION, 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { return *value = attribute == 75 ? 9 : 0, 0; }
int cuDeviceGetName(char *name, int room, int device) { return snprintf(name, room, "Fake GPU"), 0; }
int cuLaunchKernel(void) { return 0; }
int cuCtxSynchronize(void) { return usleep(20000); }

/* A fake of CUDA's runtime, which takes every launch and runs none. */
static void *handle;

void **__cudaRegisterFatBinary(void) { return &handle; }
void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}
void __cudaRegisterFunction(void) {}
char __cudaInitModule(void) { return 1; }
int __cudaPushCallConfiguration(void) { return 0; }
int __cudaPopCallConfiguration(void) { return 0; }
int __cudaGetKernel(void) { return 0; }
int __cudaLaunchKernel(void) { return 0; }
int cudaLaunchKernel(void) { return 0; }
int cudaDeviceSynchronize(void) { return 0; }

/* Events, between any two of which 3 ms pass. One that is used after a reset stops the program. */
static int is_reset;
int cudaStreamIsCapturing(void *stream, int *status) { return *status = 0; }
int cudaEventCreate(void **event) { return *event = &handle, 0; }
int cudaEventRecord(void) { return 0; }
int cudaEventSynchronize(void) { return is_reset ? __builtin_trap(), 1 : 0; }
int cudaEventElapsedTime(float *milliseconds) { return *milliseconds = 3, 0; }
int cudaDeviceReset(void) { return is_reset = 1, 0; }

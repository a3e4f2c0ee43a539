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

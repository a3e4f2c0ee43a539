"""C, C that uses OpenCL, and CUDA."""

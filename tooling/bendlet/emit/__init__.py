"""Stage 5: write the lowered code out as C, and as OpenCL C for the device."""

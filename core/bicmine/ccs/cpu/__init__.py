"""The search on the processor, in numba kernels."""

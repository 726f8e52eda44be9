"""The search on an NVIDIA GPU, through CuPy."""

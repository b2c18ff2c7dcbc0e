"""The engines' inner loops, for the CPU and the GPU."""

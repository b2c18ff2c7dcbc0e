"""The similarity graph and the convolution over it."""

"""The operators of the kernels, and the linear algebra beneath them."""

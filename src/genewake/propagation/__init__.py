"""Kernels, the solver, null models and scores. Arrays in, arrays out."""

"""Priors over graphs, and their compiled states."""

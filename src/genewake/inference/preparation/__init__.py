"""From expression as it was measured to values that a Gaussian model can take."""

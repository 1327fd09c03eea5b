"""Which edges differ between two groups of samples."""

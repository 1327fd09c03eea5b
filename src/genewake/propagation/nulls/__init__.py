"""What a kernel gives when the labels are permuted: moments and p-values."""

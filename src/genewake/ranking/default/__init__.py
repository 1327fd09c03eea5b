"""The default score, and its verdict on a list."""

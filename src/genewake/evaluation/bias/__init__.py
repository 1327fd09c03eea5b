"""Which genes a kernel favors whatever the labels, and what to do about it."""

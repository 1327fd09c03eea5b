"""Results on disk, whole or not at all, and the saved files that are read again."""

"""Plain data, errors, and the means to compile and to run tasks."""

"""Arrays for vector instructions, which slow down where they straddle two cache lines."""

import numpy as np

CACHE_LINE_FLOATS = 8


def aligned_floats(rows: int, width: int, *, blank: bool = True) -> np.ndarray:
    """Return a matrix that starts on a cache line, of zeros if it is to be `blank`."""
    floats = (np.zeros if blank else np.empty)(rows * width + CACHE_LINE_FLOATS)
    start = -(floats.ctypes.data // 8) % CACHE_LINE_FLOATS
    return floats[start : start + rows * width].reshape(rows, width)

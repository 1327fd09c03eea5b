"""Tidy up when the process is told to end."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any


@contextlib.contextmanager
def handling(number: int, handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Handle a signal within the block, unless the program ignores it or has its own handler."""
    ours = threading.current_thread() is threading.main_thread()
    ours = ours and signal.getsignal(number) == signal.SIG_DFL
    if ours:
        signal.signal(number, handler)
    try:
        yield
    finally:
        if ours:
            signal.signal(number, signal.SIG_DFL)

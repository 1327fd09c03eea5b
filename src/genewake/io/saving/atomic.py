"""Write a file whole or not at all."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from genewake.core.errors import InputError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise an error now if `path` could not be written after the work is done."""
    target = Path(path).expanduser()
    with _explained(path):
        if target.is_dir():
            fault = "it is a folder. Name a file inside it."
        elif not target.parent.is_dir():
            fault = f"there is no folder {target.parent}. Create it first."
        elif target.exists() and not os.access(target, os.W_OK):
            fault = "the file is read-only. Choose another name."
        else:
            if not _is_stream(target):
                _reserve_beside(target.resolve()).unlink()
            return
    msg = f"Cannot write {path}: {fault}"
    raise InputError(msg)


@contextlib.contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path with the same extension, which becomes `path` if all goes well.

    After an error, a full disk or a kill, `path` still holds what it held before.
    """
    check_writable(path)
    target = Path(path).expanduser()
    with _explained(path):
        if _is_stream(target):
            yield target
            return
        target = target.resolve()
        temporary = _reserve_beside(target)
        try:
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether `path` is a device or a pipe, which must be written to and never replaced."""
    return str(path).startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())


def _reserve_beside(target: Path) -> Path:
    temporary = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    temporary.touch(exist_ok=False)
    return temporary


@contextlib.contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        msg = f"Cannot write {path}: {error.strerror or error}. Choose another place."
        raise InputError(msg) from error

"""The file in which an unfinished run waits to be resumed."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from genewake.core.errors import InputError
from genewake.io.saving.archive import Archive
from genewake.io.saving.atomic import check_writable, remove_checkpoint
from genewake.io.tables.sources import FilePath

_FORMAT = Archive("genewake checkpoint", version=1)


class CheckpointFile:
    """The checkpoint of the run with this fingerprint. In a folder, it is named after that."""

    def __init__(self, path: FilePath, fingerprint: str) -> None:
        self.path = Path(path).expanduser()
        if self.path.is_dir():
            self.path /= f"genewake-{fingerprint[:12]}.checkpoint"
        self._fingerprint = fingerprint
        check_writable(self.path)

    def write(self, numbers: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        """Replace the checkpoint. It is not compressed, since the chains wait for it."""
        header = {"fingerprint": self._fingerprint, "run": numbers}
        _FORMAT.write(self.path, header, arrays, compression=zipfile.ZIP_STORED)

    def read(self) -> tuple[dict[str, Any], dict[str, np.ndarray]] | None:
        """Return what was written, or None if there is no checkpoint yet."""
        if not self.path.exists() or self.path.stat().st_size == 0:
            return None
        with _FORMAT.read(self.path) as (header, arrays):
            if header["fingerprint"] != self._fingerprint:
                msg = (
                    f"The checkpoint {self.path} belongs to a run with other data, settings or "
                    "seed. Repeat that run to resume it, or name another file."
                )
                raise InputError(msg)
            return header["run"], arrays

    def remove(self) -> None:
        """Remove the checkpoint of a run that has ended."""
        remove_checkpoint(self.path)

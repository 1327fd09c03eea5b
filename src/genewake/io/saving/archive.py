"""Named arrays and a JSON header in one versioned zip file, with no pickle."""

import contextlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from genewake.core.errors import InputError
from genewake.core.memory import require_memory
from genewake.io.saving.atomic import atomic_write
from genewake.io.tables.sources import FilePath

HEADER = "genewake.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Archive:
    """A kind of file, and the newest version of it that this release writes and reads."""

    kind: str
    version: int

    def write(
        self,
        path: FilePath,
        header: Mapping[str, Any],
        arrays: Mapping[str, np.ndarray],
        *,
        compression: int = zipfile.ZIP_DEFLATED,
    ) -> None:
        """Write the file whole or not at all. Equal contents give equal bytes."""
        text = json.dumps({"format": self.kind, "version": self.version, **header}, indent=1)
        with (
            atomic_write(path) as temporary,
            zipfile.ZipFile(temporary, "w", compression, compresslevel=1) as file,
        ):
            with file.open(HEADER, "w") as member:
                member.write(text.encode())
            for name, array in arrays.items():
                with file.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)

    def holds(self, path: FilePath) -> bool:
        """Whether a file starts as those of this module do, even if it was then cut short."""
        with contextlib.suppress(OSError), Path(path).expanduser().open("rb") as file:
            start = file.read(30 + len(HEADER))
            return start.startswith(b"PK") and start.endswith(HEADER.encode())
        return False

    @contextlib.contextmanager
    def read(self, path: FilePath) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
        """Yield the header and the arrays. A part found missing in the block counts as damage."""
        if not self.holds(path):
            exists = Path(path).expanduser().exists()
            msg = f"{path} is not a {self.kind} file." if exists else f"There is no file {path}."
            raise InputError(msg)
        try:
            with zipfile.ZipFile(Path(path).expanduser()) as file:
                needed = sum(member.file_size for member in file.infolist())
                require_memory(needed, job=f"Reading {path}", way_out="Use a larger machine.")
                header = json.loads(file.read(HEADER))
                self._check(path, header)
                arrays = {
                    name.removesuffix(".npy"): np.lib.format.read_array(file.open(name))
                    for name in file.namelist()
                    if name.endswith(".npy")
                }
            yield header, arrays
        except InputError:
            raise
        except _DAMAGE as error:
            msg = f"{path} is damaged or cut short ({error}). Copy it again, or infer it afresh."
            raise InputError(msg) from error

    def _check(self, path: FilePath, header: Mapping[str, Any]) -> None:
        if header["format"] != self.kind:
            msg = f"{path} is a {header['format']} file, not a {self.kind} file."
            raise InputError(msg)
        if header["version"] > self.version:
            msg = (
                f"{path} is in version {header['version']} of its format, and this release reads "
                f"up to version {self.version}. Upgrade with: pip install --upgrade genewake"
            )
            raise InputError(msg)


def pack(graphs: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Join graphs into one array of edges, and count the edges of each."""
    edges = np.concatenate([np.empty((0, 2), np.int32), *graphs])
    return edges, np.array([len(graph) for graph in graphs], np.int64)


def unpack(edges: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    """Undo :func:`pack`."""
    return np.split(edges, np.cumsum(sizes))[:-1]

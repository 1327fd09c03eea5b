"""A saved posterior is read exactly as it was written, or refused."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

import genewake as gw
from genewake.io.saving.archive import Archive

SAVED = Path(__file__).with_name("version_1.gwp")


def test_no_flipped_bit_changes_what_is_read(tmp_path):
    archive, path = Archive("test", 1), tmp_path / "flipped"
    arrays = {"first": np.arange(5), "last": np.ones(3)}
    archive.write(path, {"size": 5}, arrays)
    whole, refused = path.read_bytes(), 0
    for at in range(len(whole)):
        for bit in (1, 8, 128):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :])
            try:
                with archive.read(path) as read:
                    pass
            except gw.InputError:
                refused += 1
            else:
                np.testing.assert_equal(read, ({"format": "test", "version": 1, "size": 5}, arrays))
    assert refused > len(whole)


def changed(path, member, change):
    with zipfile.ZipFile(SAVED) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            if name == f"{member}.npy":
                np.save(file := io.BytesIO(), change(np.load(io.BytesIO(content))))
                content = file.getvalue()
            new.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("member", "change"),
    [
        *(
            (member, change)
            for member in ("graphs/edges", "edges/source", "graphs/sizes", "edges/probability")
            for change in (lambda x: x - 5, lambda x: x + 5)
        ),
        ("graphs/edges", lambda x: x / 2),
        ("graphs/edges", lambda x: x.ravel()),
    ],
)
def test_values_out_of_range(tmp_path, member, change):
    with pytest.raises(gw.InputError, match="damaged"):
        gw.read_posterior(changed(tmp_path / "saved.gwp", member, change))


def test_a_small_file_that_unpacks_to_a_huge_one(tmp_path):
    path = changed(tmp_path / "saved.gwp", "graphs/edges", lambda _: np.zeros(2**27, np.uint8))
    with pytest.raises(gw.InputError, match="over 500 times its size"):
        gw.read_posterior(path)

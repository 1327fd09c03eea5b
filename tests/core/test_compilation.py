import gc
import os
import subprocess
import sys

import numpy as np
import pytest

from genewake.core.running.compilation import compiled, compiled_part

HEAD = "from genewake.core.running.compilation import compiled\n"
RUN = "from _caller import caller; print(caller(), len(caller.stats.cache_hits))"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "_callee.py").write_text(HEAD + "callee = compiled(lambda: 1)")
    body = "from _callee import callee\n@compiled\ndef caller():\n    return callee()"
    (tmp_path / "_caller.py").write_text(HEAD + body)
    plain = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def start(code=RUN, **variables):
        command = [sys.executable, "-B", "-c", code]
        return subprocess.Popen(
            command, cwd=tmp_path, env=plain | variables, stdout=subprocess.PIPE
        )

    return start


def test_runs_share_the_cache_until_a_callee_in_another_file_changes(start, tmp_path):
    assert [run.communicate()[0].split()[0] for run in [start(), start()]] == [b"1", b"1"]
    assert start().communicate()[0].split() == [b"1", b"1"]
    (tmp_path / "_callee.py").write_text(HEAD + "callee = compiled(lambda: 2)")
    assert start().communicate()[0].split() == [b"2", b"0"]


def test_code_runs_where_no_cache_can_be_written(start, tmp_path):
    # Files in the way stop even root, which permissions do not.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    run = start(HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert run.communicate()[0].split() == [b"1", b"0"]


def test_code_runs_under_a_numba_whose_cache_is_built_otherwise(start):
    changed = "import numba.core.caching as c; c.Cache.__init__ = lambda *_: None; "
    assert start(changed + RUN).communicate()[0].split() == [b"1", b"0"]


def test_a_cache_that_names_a_removed_module_is_ignored(start, tmp_path):
    (tmp_path / "_removed.py").write_text(
        "import collections\nPair = collections.namedtuple('Pair', 'a b')"
    )
    (tmp_path / "_first.py").write_text(HEAD + "first = compiled(lambda pair: pair[0])")
    use = "from _first import first; print(first({}))"
    older = start("from _removed import Pair;" + use.format("Pair(1, 2)"))
    assert older.communicate()[0].split() == [b"1"]
    (tmp_path / "_removed.py").unlink()
    assert start(use.format("(3, 4)")).communicate()[0].split() == [b"3"]


def test_each_type_has_a_file_of_its_own_even_if_the_index_is_lost(start, tmp_path):
    (tmp_path / "_same.py").write_text(HEAD + "same = compiled(lambda value: value)")
    for value in ("1", "1.5"):
        start(f"from _same import same; same({value})").communicate()
        (index,) = tmp_path.glob("__pycache__/*.nbi")
        index.unlink()
    assert len(list(tmp_path.glob("__pycache__/*.nbc"))) == 2


@compiled_part(inline=True)
def doubled(value):
    return 2 * value


@compiled_part
def divided(value, by):
    if by == 0:
        raise ZeroDivisionError
    return max(doubled(value), 1) / by


@compiled_part
def add_at(values, place):
    values[place] += divided(values[place], place) + doubled(3)


@pytest.mark.parametrize("allocates", [False, True])
def test_parts_give_what_python_does_for_each_type_and_pass_errors_on(allocates):
    def work(values, first):
        for place in range(first, len(values)):
            add_at(values, place)
        return divided(5, 2) + doubled(0.25)

    fast, slow, thresholds = np.arange(5.0), np.arange(5.0), gc.get_threshold()
    compiled_work = compiled(work, allocates=allocates)
    assert compiled_work(fast, 1) == work(slow, 1) == 5.5
    assert fast.tolist() == slow.tolist()
    assert gc.get_threshold() == thresholds
    with pytest.raises(ZeroDivisionError):
        compiled_work(fast, 0)


def shuffle_about(cube, flags, small, place):
    total = 0
    for step in range(-len(cube), len(cube)):
        cube[step, place, -1] += cube[step, 1, np.uint64(2)] // 3 - step % 4
        flags[step] = flags[-1 - step] != (cube[0, place, step] > 20)
        small[step] = cube[step][place, 0] ** 2 / 7
        total += (small[step] << 2) * flags[step]
    return total


@pytest.mark.parametrize("place", [np.int8(-2), np.uint32(3)])
@pytest.mark.parametrize("order", "CF")
def test_plain_loops_index_and_reckon_as_python_does(place, order):
    cube = np.arange(60).reshape(3, 4, 5).copy(order)
    fast, slow = ([cube.copy(order), np.arange(3) > 0, np.zeros(3, np.int32)] for _ in range(2))
    assert compiled(shuffle_about)(*fast, place) == shuffle_about(*slow, place) > 0
    assert all(map(np.array_equal, fast, slow))


def test_bounds_are_checked_on_request():
    with pytest.raises(IndexError):
        compiled(lambda values: values[3], boundscheck=True)(np.zeros(3))


def test_a_loop_that_counts_references_keeps_none():
    rng, draw = np.random.default_rng(0), compiled(lambda rng: rng.random(), _nrt=True)
    draw(rng)
    before = sys.getrefcount(rng)
    draw(rng)
    assert sys.getrefcount(rng) == before

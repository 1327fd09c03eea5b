import pytest

from genewake import InputError
from genewake.core.running import memory

JOB = "slurm/job_7"


@pytest.mark.parametrize(
    ("own", "files"),
    [
        (
            f"0::/{JOB}/step_0/task_0\n",
            {
                f"{JOB}/step_0/task_0/memory.max": "max",
                f"{JOB}/memory.max": "50000000",
                f"{JOB}/memory.stat": "anon 20000000\nfile 29000000\n",
                "memory.max": "90000000000",
            },
        ),
        (
            f"5:cpu,cpuacct:/\n4:memory:/{JOB}/step_0\n0::/\n",
            {
                f"memory/{JOB}/memory.limit_in_bytes": "50000000",
                f"memory/{JOB}/memory.stat": "rss 0\ntotal_rss 20000000\n",
            },
        ),
    ],
)
def test_the_limit_of_a_group_above_ones_own_counts(tmp_path, monkeypatch, own, files):
    for name, content in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.available_bytes() == 30_000_000
    with pytest.raises(InputError, match=r"The job needs .* Ask for more"):
        memory.require_memory(4e7, job="The job", way_out="Ask for more.")

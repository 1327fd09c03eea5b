"""Keep a long run on disk, so that an interruption loses little."""

import sys
import time
from concurrent.futures import Executor

from genewake.core.record import Note
from genewake.inference.run import Run, finish
from genewake.inference.schedule import Plan
from genewake.inference.snapshot import put_together, take_apart
from genewake.inference.target import Target
from genewake.io.checkpoint_file import CheckpointFile

SECONDS_BETWEEN_CHECKPOINTS = 10.0
# However slow the disk, writing takes no more than this share of the time.
SHARE_OF_TIME = 0.03


def run_with_checkpoints(
    target: Target, plan: Plan, start: Run, file: CheckpointFile, executor: Executor | None
) -> tuple[Run, list[Note]]:
    """Finish the run that `file` holds, or else `start`. The result is the same either way."""
    saved = file.read()
    latest = start if saved is None else put_together(target, *saved)
    done = plan.burn_in + latest.clock
    notes = [Note(f"Resumed from a checkpoint, after {done:,} steps")] if saved else []
    due = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS

    def keep(run: Run) -> None:
        nonlocal latest, due
        latest = run
        if (now := time.monotonic()) >= due:
            file.write(*take_apart(run))
            due = now + max(SECONDS_BETWEEN_CHECKPOINTS, (time.monotonic() - now) / SHARE_OF_TIME)

    try:
        return finish(target, plan, latest, executor=executor, after_round=keep), notes
    except KeyboardInterrupt:
        if latest.clock > -plan.burn_in:
            file.write(*take_apart(latest))
            print(f"The run is kept in {file.path}. Repeat it to resume.", file=sys.stderr)
        raise

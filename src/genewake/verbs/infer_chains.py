"""Run the chains, and keep a long run on disk, so that an interruption loses little."""

import os
import sys
import time
from concurrent.futures import Executor

import numpy as np
from scipy import sparse

from genewake.core.errors import InputError
from genewake.core.record import Note
from genewake.inference.run import Run, begin, convergence_of, finish
from genewake.inference.schedule import Plan
from genewake.inference.snapshot import fingerprint, put_together, take_apart
from genewake.inference.summaries import Outcome
from genewake.inference.target import Target
from genewake.io.saving.checkpoint_file import CheckpointFile

LEAST_BURN_IN_TO_LEARN = 100
SECONDS_BETWEEN_CHECKPOINTS = 10.0
# However slow the disk, writing takes no more than this share of the time.
SHARE_OF_TIME = 0.03


def checkpoint_file(
    checkpoint: str | os.PathLike[str] | None, target: Target, plan: Plan, *inputs: np.ndarray
) -> CheckpointFile | None:
    """Return the file for the run on these inputs, if one is wanted."""
    if checkpoint is None:
        return None
    return CheckpointFile(checkpoint, fingerprint(target, plan, *inputs))


def run_chains(
    target: Target,
    plan: Plan,
    guesses: sparse.csr_array,
    file: CheckpointFile | None,
    executor: Executor | None,
) -> tuple[Outcome, list[Note]]:
    """Sample the posterior, from the start or from where `file` left off."""
    if len(target.known) and plan.burn_in < LEAST_BURN_IN_TO_LEARN:
        msg = (
            "The weight of a known network is learned during the burn-in, which needs at "
            f"least {LEAST_BURN_IN_TO_LEARN:,} steps, not {plan.burn_in:,}."
        )
        raise InputError(msg)
    start, notes = begin(target, plan, guesses), list[Note]()
    if file is None:
        run = finish(target, plan, start, executor=executor)
    else:
        run, notes = _run_with_checkpoints(target, plan, start, file, executor)
    return Outcome(run.tally, convergence_of(target, plan, run), run.proposals.boosts), notes


def _run_with_checkpoints(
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

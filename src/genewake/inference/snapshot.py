"""A run as plain numbers and arrays, for a checkpoint."""

import hashlib
from typing import Any

import numpy as np
from scipy import sparse

from genewake.inference.boosts import Boosts
from genewake.inference.chain import State
from genewake.inference.proposals import Proposals
from genewake.inference.run import Run
from genewake.inference.schedule import Plan, Rhythm
from genewake.inference.tally import Tally
from genewake.inference.target import Target
from genewake.io.saving.archive import pack, unpack

_SPARSE_PARTS = ("data", "indices", "indptr")
_TALLY_ARRAYS = ("steps", "degree_steps", "traces")
_TALLY_NUMBERS = ("trace_stride", "graph_stride", "accepted")


def fingerprint(target: Target, plan: Plan, *inputs: np.ndarray) -> str:
    """Name a run. `inputs` stand for the scatter, whose last digits differ between machines."""
    digest = hashlib.sha256(repr((target.model.name, target.prior.name, tuple(plan))).encode())
    for array in (*inputs, target.is_regulator, target.known):
        digest.update(repr(array.shape).encode() + array.tobytes())
    return digest.hexdigest()


def take_apart(run: Run) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return the numbers and the arrays of a run."""
    tally, proposals = run.tally, run.proposals
    numbers = {name: getattr(tally, name) for name in _TALLY_NUMBERS} | {
        "clock": run.clock,
        "settled": run.settled,
        "rhythm": run.rhythm,
        "blind_share": proposals.blind_share,
        "boosts": proposals.boosts,
    }
    arrays = {name: getattr(tally, name) for name in _TALLY_ARRAYS} | {"proposals": proposals.rows}
    matrices = {"guesses": run.guesses, "seen": run.seen}
    matrices |= {f"lived{group}": lived for group, lived in enumerate(tally.lived)}
    for name, matrix in matrices.items():
        arrays |= {f"{name}/{part}": getattr(matrix, part) for part in _SPARSE_PARTS}
    for chain, state in enumerate(run.states):
        arrays |= {f"{chain}/{name}": np.asarray(part) for name, part in state._asdict().items()}
        arrays[f"{chain}/graphs"], arrays[f"{chain}/sizes"] = pack(tally.graphs[chain])
    return numbers, arrays


def put_together(target: Target, numbers: dict[str, Any], arrays: dict[str, Any]) -> Run:
    """Undo :func:`take_apart`."""

    def matrix(name: str) -> sparse.csr_array:
        parts = tuple(arrays[f"{name}/{part}"] for part in _SPARSE_PARTS)
        return sparse.csr_array(parts, shape=(target.genes, target.genes))

    chains = range(len(arrays["traces"]))
    tally = Tally(
        lived=[matrix(f"lived{group}") for group in range(len(arrays["steps"]))],
        graphs=[unpack(arrays[f"{chain}/graphs"], arrays[f"{chain}/sizes"]) for chain in chains],
        **{name: arrays[name] for name in _TALLY_ARRAYS},
        **{name: numbers[name] for name in _TALLY_NUMBERS},
    )
    return Run(
        numbers["clock"],
        [State(*(arrays[f"{chain}/{name}"][()] for name in State._fields)) for chain in chains],
        matrix("guesses"),
        matrix("seen"),
        Proposals(
            arrays["proposals"],
            target.is_regulator,
            numbers["blind_share"],
            Boosts(*numbers["boosts"]),
        ),
        Rhythm(*numbers["rhythm"]),
        tally,
        numbers["settled"],
    )

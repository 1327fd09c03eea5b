"""A kernel's null moments: exact where that is feasible, and kept for the latest backgrounds."""

from collections.abc import Iterator, Sequence

import numpy as np

from genewake.core.errors import InputError, choose
from genewake.core.memory import require_memory
from genewake.propagation.moments import Moments, exact_moments, exact_seconds
from genewake.propagation.operators import Operator
from genewake.propagation.probes import estimated_moments
from genewake.propagation.strata import Strata

VARIANCES = ("auto", "exact", "estimate")
# By the constants in `operators`, so about ten minutes on two cores.
FEASIBLE_SECONDS = 600
REFUSED_SECONDS = 24 * 3600
CELLS_A_PASS = 2**24
NULLS_KEPT = 8


class NullModel:
    """The source of null moments for one operator."""

    def __init__(self, operator: Operator) -> None:
        self.operator = operator
        self._kept: dict[bytes, Moments] = {}

    def moments(
        self, nulls: Sequence[Strata], *, held: bool = False, variance: str = "auto", seed: int = 0
    ) -> Iterator[Moments]:
        """Yield the moments under each null. `variance` is one of `VARIANCES`."""
        if self._estimates(nulls[0], choose("variance", variance, VARIANCES)):
            yield from (estimated_moments(self.operator, strata, seed=seed) for strata in nulls)
            return
        for some in self._passes(nulls):
            keys = [strata.codes.tobytes() for strata in some]
            found = {
                key: moments
                for key in keys
                if (moments := self._kept.get(key)) and not (held and moments.held_spread is None)
            }
            if new := {key: null for key, null in zip(keys, some, strict=True) if key not in found}:
                computed = exact_moments(self.operator, list(new.values()), held=held)
                found.update(zip(new, computed, strict=True))
            if len(nulls) <= NULLS_KEPT:
                # A new dict each time, since other threads may be reading the old one.
                self._kept = dict(list({**self._kept, **found}.items())[-NULLS_KEPT:])
            yield from (found[key] for key in keys)

    def references(
        self, strata: Strata, *, variance: str = "auto", seed: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return b and v, each summed over the strata."""
        moments = next(self.moments([strata], variance=variance, seed=seed))
        return moments.sums.sum(axis=1), moments.spreads.sum(axis=1)

    def _estimates(self, strata: Strata, variance: str) -> bool:
        if variance == "estimate":
            return True
        seconds = exact_seconds(self.operator, [strata])
        if variance == "exact" and seconds > REFUSED_SECONDS:
            msg = (
                f"Exact null variances would take about {seconds / 86400:,.0f} days on this "
                'network. Use variance="estimate" (--variance estimate).'
            )
            raise InputError(msg)
        return variance == "auto" and seconds > FEASIBLE_SECONDS

    def _passes(self, nulls: Sequence[Strata]) -> Iterator[Sequence[Strata]]:
        widest = max(strata.count for strata in nulls)
        require_memory(
            48 * widest * self.operator.size,
            job=f"A null with {widest:,} strata",
            way_out="Merge the strata into fewer.",
        )
        step = max(CELLS_A_PASS // (widest * self.operator.size), 1)
        return (nulls[start : start + step] for start in range(0, len(nulls), step))

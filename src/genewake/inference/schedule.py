"""How long chains run, and how often they make their costly moves."""

from typing import NamedTuple

import numpy as np

from genewake.inference.models import General
from genewake.inference.target import Target

STEPS_IN_A_BEAT = 32
# About a quarter of a second of the cheapest steps: that is how long Ctrl-C waits.
LEG_OF_CHEAP_STEPS = 1 << 21
STAGES_OF_BURN_IN = 8
STAGES_OF_ANNEALING = 4
FIRST_POWER = 0.5
# The steps between two costly moves: for each edge that an exchange moves, and for each gene and
# edge that the prior or the likelihood has to visit. So each takes a small share of the time.
STEPS_PER_EXCHANGED_EDGE = 40
STEPS_PER_PRIOR_TERM = 8
STEPS_PER_LIKELIHOOD_TERM = 40


class Rhythm(NamedTuple):
    """The power on the likelihood, and the chance of each costly move after a beat."""

    power: float
    exchange_chance: float
    parameter_chance: float
    tau_chance: float


class Plan(NamedTuple):
    """The lengths of a run, for each chain. If `open_ended`, `steps` is only a budget."""

    chains: int
    burn_in: int
    steps: int
    open_ended: bool
    seed: int

    @property
    def stage_ends(self) -> list[int]:
        """The clock at the end of each stage of the burn-in. The steps that count start at 0."""
        stages = range(1, STAGES_OF_BURN_IN + 1)
        return [self.burn_in * stage // STAGES_OF_BURN_IN - self.burn_in for stage in stages]


def plan_for(
    target: Target, *, chains: int, burn_in: int | None, steps: int | None, seed: int
) -> Plan:
    """Fill in the lengths that were left out."""
    genes = target.genes
    millions = min(30 * (genes / 1000) ** 0.8, 400)
    # Each of a gene's neighbors then costs a product of two rows of the data.
    if isinstance(target.model, General) and target.scatter.matrix is None:
        millions /= 3
    budget = round(max(millions, min(genes / 5, 20), 5)) * 1_000_000
    if burn_in is None:
        burn_in = min(max(20_000 * min(genes, 50), 6_000 * genes), (steps or budget) // 4)
    return Plan(chains, burn_in, steps or budget, steps is None, seed)


def rhythm_for(target: Target, degrees: np.ndarray, stage: int) -> Rhythm:
    """Give each costly move a small share of the time, for graphs with these degrees."""
    annealed = min(1, stage / STAGES_OF_ANNEALING)
    power = FIRST_POWER ** (1 - annealed)
    size = target.genes + degrees.mean() * target.genes / 2
    # Parameters have far to go in the burn-in, and only have to follow the graph after it.
    beat = STEPS_IN_A_BEAT * (4 if stage < STAGES_OF_BURN_IN else 1)
    neighbor_degree = (degrees**2).sum() / max(degrees.sum(), 1)
    return Rhythm(
        power,
        STEPS_IN_A_BEAT / (STEPS_PER_EXCHANGED_EDGE * (2 + neighbor_degree)),
        beat / (STEPS_PER_PRIOR_TERM * size),
        beat / (STEPS_PER_LIKELIHOOD_TERM * size) if target.model.tau is None else 0.0,
    )


def cost_of_a_step(target: Target, degrees: np.ndarray) -> float:
    """Estimate the time of a step on graphs with these degrees, in the cheapest steps."""
    ends = max(degrees.sum(), 1)
    if isinstance(target.model, General):
        return 2 + (degrees**3.0).sum() / ends / 100
    return 1 + degrees.mean() ** 2 / 8


def end_of_leg(target: Target, plan: Plan, clock: int, degrees: np.ndarray) -> int:
    """Return where the next leg ends: soon, yet late enough to outweigh its setting up."""
    length = max(int(LEG_OF_CHEAP_STEPS / cost_of_a_step(target, degrees)), 200 * target.genes)
    if plan.open_ended and clock >= 0:
        # A small problem may well have settled before a full leg.
        length = min(length, max(clock, 20_000 * target.genes))
    halfway = [plan.steps // 2] if plan.chains == 1 else []
    ends = [*plan.stage_ends, *halfway, plan.steps, clock + length]
    return min(end for end in ends if end > clock)


def time_to_compare(start: int, stop: int) -> bool:
    """Whether this leg is one after which to compare the chains: about four in each doubling."""
    return start >= 0 and (start == 0 or int(4 * np.log2(stop)) > int(4 * np.log2(start)))

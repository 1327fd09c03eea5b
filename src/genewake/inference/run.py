"""Several chains, from their starts until they agree."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from genewake.core.convergence import SETTLED_ERROR, Convergence
from genewake.core.progress import progress
from genewake.core.tasks import run_tasks
from genewake.inference import schedule
from genewake.inference.boosts import Boosts, boosts_for
from genewake.inference.chain import Leg, State, walk
from genewake.inference.diagnostics import edge_agreement, mixing
from genewake.inference.proposals import Proposals, propose_from
from genewake.inference.schedule import Plan, Rhythm
from genewake.inference.starts import starting_state
from genewake.inference.tally import Tally
from genewake.inference.target import Target

SETTLED_R_HAT = 1.05
# The stride of the burn-in, of which nothing is kept.
NEVER = 1 << 60


@dataclass(frozen=True)
class Run:
    """All that it takes to go on. The clock counts each chain's steps, from minus the burn-in.

    Attributes
    ----------
    guesses, seen : scipy.sparse.csr_array
        Probabilities from the correlations, and from the burn-in so far.
    tally : Tally
        Of the current stage of the burn-in, and after that of all steps.
    """

    clock: int
    states: list[State]
    guesses: sparse.csr_array
    seen: sparse.csr_array
    proposals: Proposals
    rhythm: Rhythm
    tally: Tally
    settled: bool = False


def begin(target: Target, plan: Plan, guesses: sparse.csr_array) -> Run:
    """Put the chains at their starts, given the guesses of :func:`correlated_pairs`."""
    streams = np.random.default_rng(plan.seed).spawn(plan.chains)
    states = [starting_state(target, guesses, *numbered) for numbered in enumerate(streams)]
    seen = sparse.csr_array(guesses.shape)
    return _enter_stage(target, plan, -plan.burn_in, states, guesses, seen, Boosts())


def finish(
    target: Target,
    plan: Plan,
    run: Run,
    *,
    executor: Executor | None = None,
    description: str = "Sampling networks",
    after_round: Callable[[Run], None] = lambda run: None,
) -> Run:
    """Advance the chains side by side, until they have settled or made all their steps."""
    with progress(description, plan.burn_in + plan.steps) as advance:
        advance(plan.burn_in + run.clock)
        while run.clock < plan.steps and not run.settled:
            clock, run = run.clock, _round(target, plan, run, executor)
            advance(run.clock - clock)
            after_round(run)
    return run


def convergence_of(target: Target, plan: Plan, run: Run) -> Convergence:
    """Measure how well the chains agree."""
    tally = run.tally
    r_hats, sizes = np.array([mixing(trace) for trace in np.moveaxis(tally.traces, 2, 0)]).T
    varied = ~np.isnan(r_hats)
    return Convergence(
        plan.chains,
        run.clock,
        plan.burn_in,
        plan.steps if plan.open_ended else None,
        *edge_agreement(tally.by_group, target.pairs),
        r_hat=float(r_hats[varied].max(initial=1)),
        effective_draws=float(sizes[varied].min(initial=tally.traces[..., 0].size)),
        acceptance=tally.accepted / (plan.chains * run.clock),
    )


def _round(target: Target, plan: Plan, run: Run, executor: Executor | None) -> Run:
    """Run one leg of each chain. `run` is left as it was, so an interruption cannot spoil it."""
    start = run.clock
    stop = schedule.end_of_leg(target, plan, start, _degrees(target, run.states))
    tally = run.tally.thinned(stop)
    strides = (NEVER, NEVER) if start < 0 else (tally.trace_stride, tally.graph_stride)
    legs = [
        Leg(target, run.proposals, run.rhythm, state, start, stop, *strides, seed)
        for chain, state in enumerate(run.states)
        for seed in [(chain, plan.burn_in + start, plan.seed)]
    ]
    draws = run_tasks(walk, legs, executor=executor)
    second_half = plan.chains == 1 and start >= plan.steps // 2
    tally = tally.with_legs(draws, stop - start, first_group=int(second_half))
    run = replace(run, clock=stop, states=[leg.state for leg in draws], tally=tally)
    if stop in plan.stage_ends:
        latest = tally.pooled
        seen, boosts = (run.seen + latest) / 2, boosts_for(target, latest)
        return _enter_stage(target, plan, stop, run.states, run.guesses, seen, boosts)
    if plan.open_ended and plan.chains > 1 and schedule.time_to_compare(start, stop):
        found = convergence_of(target, plan, run)
        settled = found.largest_edge_error <= SETTLED_ERROR and found.r_hat <= SETTLED_R_HAT
        return replace(run, settled=settled)
    return run


def _enter_stage(
    target: Target,
    plan: Plan,
    clock: int,
    states: list[State],
    guesses: sparse.csr_array,
    seen: sparse.csr_array,
    boosts: Boosts,
) -> Run:
    stage = sum(end <= clock for end in plan.stage_ends)
    return Run(
        clock,
        states,
        guesses,
        seen,
        propose_from(target, guesses, seen, boosts),
        schedule.rhythm_for(target, _degrees(target, states), stage),
        Tally.empty(target.genes, plan.chains, len(target.prior.bounds)),
    )


def _degrees(target: Target, states: list[State]) -> np.ndarray:
    return np.array([np.bincount(state.edges.ravel(), minlength=target.genes) for state in states])

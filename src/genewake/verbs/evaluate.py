"""Benchmark scores and kernels on the user's own labels."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

from genewake.core.errors import InputError, choose, require_between, require_count
from genewake.core.evaluation import Evaluation
from genewake.core.posterior import Posterior
from genewake.core.record import Note, Record, Rng, counted, seed_of
from genewake.evaluation.performance import measuring as tally
from genewake.evaluation.performance.measuring import Judge
from genewake.evaluation.trials import account_for, held_out
from genewake.io import as_network, match_labels
from genewake.propagation.kernels import Kernel
from genewake.propagation.scores import DEFAULT_PERMUTATIONS, METHODS
from genewake.verbs.evaluate_grid import AUTO, BASELINES, Grid, measure_baselines
from genewake.verbs.evaluate_inputs import allowed_genes, as_strata, truth_trials
from genewake.verbs.prepare import PreparedNetwork, checked_kernel
from genewake.verbs.scoring import as_null, checked_method, null_name

MAX_REPEATS = 1000


def evaluate(
    network: Any,
    labels: Any,
    truth: Any = None,
    *,
    methods: str | Iterable[str] = (AUTO, "raw", "z"),
    kernels: Any = None,
    baselines: bool = True,
    candidates: Any = None,
    strata: Any = None,
    rank_positives: bool = False,
    folds: int = 5,
    repeats: int = 3,
    top: int = 100,
    max_fpr: float = 0.1,
    background: Any = None,
    null: Any = "uniform",
    permutations: int = DEFAULT_PERMUTATIONS,
    variance: str = "auto",
    mapping: Any = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Evaluation:
    """Measure how well each method, on each kernel, finds a truth or held-out positives.

    Without a truth, each set's positives are dealt into folds. Those of one fold become negatives,
    and are sought among all the negatives, so nothing in the labels sets them apart.

    Parameters
    ----------
    network, labels, background, null, permutations, variance, mapping
        As in :func:`genewake.rank`. Only ``mc`` and ``ber_p`` permute.
    truth : optional
        The genes to find, in any form that labels take: a set for each set of `labels`, paired by
        name, or one for all. In a Series or DataFrame, a gene that is absent or NaN is not ranked.
    methods : str or list of str
        Those of :func:`genewake.rank`. ``"auto"`` chooses anew in each fold, from its labels alone.
    kernels : a kernel or a list of them, optional
        By default the regularized Laplacian, and for ``"auto"`` its own choice.
    baselines : bool
        Add ``pagerank`` and ``random``, which ignore the labels.
    candidates : iterable of genes, optional
        The only genes to rank.
    strata : "degree", "labeled", Series or dict, optional
        Also measure within groups of genes: the thirds by degree, the labeled and the unlabeled
        genes, or each gene's given group. Each group's positives are spread evenly over the folds.
    rank_positives : bool
        Against a truth, rank the known positives too, as when some of them are false.
    folds, repeats : int
        A set with fewer positives than `folds` has a fold for each.
    top : int
        The number of best candidates in which to count hits.
    max_fpr : float
        The false positive rate at which the partial AUROC ends.
    rng : int or numpy.random.Generator, optional
        The seed of the folds, the permutations and the random baseline.
    executor : concurrent.futures.Executor, optional
        Where the work runs. It does not change the result.

    Examples
    --------
    >>> from genewake import simulation
    >>> tree = simulation.barabasi_albert_tree(300)
    >>> evaluation = evaluate(tree, list(tree.genes[:20]), methods=["raw", "z"], folds=4, repeats=2)
    >>> evaluation.table.groupby("method").size().to_dict()
    {'pagerank': 8, 'random': 8, 'raw': 8, 'z': 8}
    """
    top, seed = require_count("top", top), seed_of(rng)
    max_fpr = 1.0 if max_fpr == 1 else require_between("max_fpr", max_fpr, 0, 1)
    permutations = require_count("permutations", permutations)
    methods, kernels = _as_methods(methods), _as_kernels(kernels, network)
    plain = as_network(network)
    source = network if isinstance(network, PreparedNetwork | Posterior) else plain
    matched = match_labels(plain, labels, background=background, mapping=mapping)
    allowed, notes = allowed_genes(plain, candidates, mapping)
    groups, strata_notes = as_strata(plain, matched, strata, mapping)

    settings: dict[str, Any] = {
        "top": top,
        "max_fpr": max_fpr,
        "null": null_name(null),
        "variance": variance,
    }
    if truth is None:
        folds, repeats = _check_folds(folds, repeats, rank_positives)
        settings |= {"folds": folds, "repeats": repeats}
        trials, skipped = held_out(
            matched, allowed, folds=folds, repeats=repeats, seed=seed, strata=groups
        )
    else:
        trials, skipped, truth_notes = truth_trials(
            plain, matched, truth, allowed, mapping=mapping, rank_positives=rank_positives
        )
        settings["rank_positives"] = rank_positives
        notes += truth_notes
    notes += strata_notes + account_for(skipped, left=len(trials), verb="evaluate")
    if truth is None and not trials.labels.backgrounds.all():
        notes.append(Note("Ranked only the labeled genes, since every held-out gene is labeled"))
    for method in (method for method in methods if method != AUTO):
        checked_method(method, trials.labels)

    options = {"null": as_null(network, null, mapping), "variance": variance, "seed": seed}
    judge = Judge.of(trials, groups, top=top, max_fpr=max_fpr)
    grid = Grid(source, methods, kernels, options, permutations, judge, executor)
    measured, rankers = grid.measure(trials), grid.rankers()
    if baselines:
        measured += measure_baselines(plain, trials, judge, seed=seed, executor=executor)
        rankers += BASELINES

    table, curves = tally.tabulate(measured, rankers, trials, groups)
    if empty := tuple(name for name in groups.names if not table["stratum"].eq(name).any()):
        strata_left = counted(len(empty), "stratum", "strata")
        notes.append(Note(f"Left out {strata_left} without both true and other genes", empty))
    if any(METHODS[method].permutes for method in methods if method != AUTO):
        settings["permutations"] = permutations
    settings |= {"methods": methods, "kernels": [grid.name(kernel) for kernel in kernels]}
    by_set = tally.average_folds(table)
    return Evaluation(
        table=table,
        performance=tally.performance(by_set, top=top, max_fpr=max_fpr),
        curves=curves,
        comparisons=tally.comparisons(by_set),
        marginal_means=tally.marginal_means(by_set),
        cross_validated=truth is None,
        skipped=matched.skipped | skipped,
        record=Record(settings, seed, (*plain.notes, *matched.notes, *notes, *grid.notes)),
    )


def _as_methods(methods: Any) -> list[str]:
    given = (
        list(methods)
        if isinstance(methods, Iterable) and not isinstance(methods, str)
        else [methods]
    )
    if not given:
        msg = f"Name at least one method, from: {AUTO}, {', '.join(METHODS)}."
        raise InputError(msg)
    return list(dict.fromkeys(choose("method", name, (AUTO, *METHODS)) for name in given))


def _as_kernels(kernels: Any, network: Any) -> list[Kernel | None]:
    given = kernels if isinstance(kernels, list | tuple) else [] if kernels is None else [kernels]
    return [*dict.fromkeys(checked_kernel(kernel, network) for kernel in given)] or [None]


def _check_folds(folds: int, repeats: int, rank_positives: bool) -> tuple[int, int]:
    if rank_positives:
        msg = "Known positives can be ranked only against a truth. Give one, or drop that option."
        raise InputError(msg)
    if require_count("repeats", repeats) > MAX_REPEATS:
        msg = f"At most {MAX_REPEATS:,} repeats can be run, not {repeats:,}. A few are enough."
        raise InputError(msg)
    return require_count("folds", folds, least=2), int(repeats)

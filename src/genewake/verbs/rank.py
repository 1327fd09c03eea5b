"""Rank genes by network propagation."""

from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

from genewake.core.errors import InputError, choose
from genewake.core.labels import MatchedLabels
from genewake.core.posterior import Posterior
from genewake.core.ranking import Ranking, given_as_positive
from genewake.core.record import Note, Record, Rng, counted, seed_of
from genewake.io import as_network, match_labels
from genewake.propagation.scores import METHODS, Propagation
from genewake.stats.fdr import false_discovery_rates
from genewake.verbs.auto import choose_method, kernels_to_try
from genewake.verbs.moments import reference_table
from genewake.verbs.prepare import PreparedNetwork, checked_kernel, with_kernel
from genewake.verbs.rank_posterior import average_over_graphs
from genewake.verbs.scoring import as_null, checked_method, null_name, propagate


def rank(
    network: Any,
    labels: Any,
    *,
    method: str = "auto",
    kernel: Any = None,
    background: Any = None,
    null: Any = "uniform",
    permutations: int | None = None,
    variance: str = "auto",
    top_k: int = 20,
    mapping: Any = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Ranking:
    """Rank a network's genes by how close they lie to the labels (Picart-Armada et al. 2020).

    The raw score is K y, for a kernel K and labels y. It favors genes that the network's shape
    favors, whatever the labels. The normalized scores compare it with its distribution when the
    labels are permuted within the background B of n genes. That has the exact mean
    mean(y) · b and variance var(y) · v, where b = K B 1 and v = diag(K B Kᵀ) − b² / n.

    Parameters
    ----------
    network
        Anything that :func:`genewake.as_network` takes; a prepared network; or a posterior, over
        whose sampled graphs the scores are averaged.
    labels
        A list of genes, a dict of such lists, a Series or DataFrame by gene, or what
        :func:`genewake.read_labels` returns. In a list, the rest of the background is negative.
        In a Series or DataFrame, a gene that is absent or NaN is unlabeled.
    method : {"auto", "raw", "ml", "gm", "ber_s", "mc", "z", "ber_p", "z_held"}
        The score. ``"auto"`` chooses one from the labels, and a kernel unless one is given.
    kernel : Kernel, str or matrix, optional
        One of :mod:`genewake.kernels`. With a named score, ``RegularizedLaplacian()`` by default.
    background : iterable of genes, optional
        The only genes that count as labeled, such as those that were measured.
    null : "uniform", "degree" or pandas.Series
        Permute labels over the whole background, among genes of like degree, or within each
        gene's stratum.
    permutations : int, optional
        Give each candidate a p-value and FDR from this many permutations of the other genes'
        labels. ``mc`` and ``ber_p`` always do, from 10,000 by default.
    variance : {"auto", "exact", "estimate"}
        Whether z-scores may estimate the null variance by random probes. ``"auto"`` does so only
        where the exact one is out of reach. The record says which was used.
    top_k : int
        On a posterior, each gene gets its probability of being among this many best candidates.
    mapping : dict, Series, DataFrame or path, optional
        Pairs of the labels' identifiers and the network's.
    rng : int or numpy.random.Generator, optional
        The seed, 0 by default.
    executor : concurrent.futures.Executor, optional
        Where permutations and a posterior's graphs run; by default, on a thread for each core.

    Examples
    --------
    >>> import genewake as gw
    >>> edges = [("A", "B"), ("B", "C"), ("C", "D"), ("D", "E"), ("A", "F"), ("B", "F")]
    >>> gw.rank(edges, ["A", "B"], method="z").table(top=2).round(2)[["gene", "score", "raw"]]
      gene  score   raw
    0    F   0.40  0.41
    1    C  -0.69  0.22
    """
    if kernel is not None:
        kernel = checked_kernel(kernel, network)
    plain = as_network(network)
    return rank_matched(
        network if isinstance(network, PreparedNetwork | Posterior) else plain,
        match_labels(plain, labels, background=background, mapping=mapping),
        method=method,
        kernel=kernel,
        null=as_null(plain, null, mapping),
        permutations=permutations,
        variance=variance,
        top_k=top_k,
        rng=rng,
        executor=executor,
    )


def rank_matched(
    network: Any,
    matched: MatchedLabels,
    *,
    method: str = "auto",
    kernel: Any = None,
    null: Any = "uniform",
    permutations: int | None = None,
    variance: str = "auto",
    top_k: int = 20,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Ranking:
    """Do what :func:`rank` does, with labels that already lie on the network."""
    seed, choice = seed_of(rng), None
    if choose("method", method, ("auto", *METHODS)) == "auto":
        prepared, choice = choose_method(
            kernels_to_try(network, kernel), matched, null=null, seed=seed
        )
        method = choice.method
        if method == "raw" and not isinstance(network, PreparedNetwork):
            # A factorization from the trials would round differently from a run that names raw.
            prepared = with_kernel(prepared.network, prepared.kernel)
    else:
        prepared, method = with_kernel(network, kernel), checked_method(method, matched)
    options = {"null": null, "permutations": permutations, "variance": variance, "seed": seed}
    propagation = propagate(prepared, matched, executor=executor, **options)
    permutes = METHODS[method].permutes or permutations is not None
    settings: dict[str, Any] = {
        "method": method,
        "kernel": prepared.kernel.name,
        "null": null_name(null),
        "permutations": propagation.permutations if permutes else None,
    }

    if isinstance(network, Posterior):
        scores, raw, details = average_over_graphs(
            network, prepared, matched, method, top_k=top_k, executor=executor, **options
        )
        settings |= {"graphs": len(network.graphs), "top_k": top_k}
        notes = [Note(f"Averaged the scores over {counted(len(network.graphs), 'sampled graph')}")]
    else:
        # The score comes first: if it factorizes the network, the raw scores use that too.
        scores, raw = METHODS[method].formula(propagation), propagation.raw()
        details = _significance(propagation, matched) if permutes else {}
        notes = _notes_on_scores(scores, propagation, matched)
    if method.startswith("z"):
        settings["variance"] = "estimate" if propagation.variance_errors else "exact"

    moments = propagation.first_moments

    def by_gene(values: np.ndarray) -> pd.DataFrame:
        genes, sets = matched.genes.rename("gene"), matched.sets.rename("set")
        return pd.DataFrame(values, genes, sets, copy=False)

    return Ranking(
        scores=by_gene(scores),
        raw=by_gene(raw),
        labels=matched,
        network=prepared.network,
        kernel=prepared.kernel,
        meaning=METHODS[method].meaning,
        record=Record(
            settings,
            seed,
            (*prepared.network.notes, *matched.notes, *getattr(null, "notes", ()), *notes),
        ),
        details={name: by_gene(values) for name, values in details.items()},
        choice=choice,
        references=None if moments is None else reference_table(moments, prepared.network),
    )


def _significance(propagation: Propagation, matched: MatchedLabels) -> dict[str, np.ndarray]:
    """Return the candidates' p-values, and their false discovery rates within each set."""
    p_values = propagation.p_values().held
    p_values[given_as_positive(matched)] = np.nan
    rates = np.array([false_discovery_rates(column) for column in p_values.T]).T
    return {"p_value": p_values, "fdr": rates}


def _notes_on_scores(
    scores: np.ndarray, propagation: Propagation, matched: MatchedLabels
) -> list[Note]:
    notes = []
    if np.isnan(scores).all():
        msg = (
            "No permutation can change any gene's score, so none has a z-score. That happens when "
            "the labels are constant within each stratum. Use coarser strata, or method raw."
        )
        raise InputError(msg)
    if len(undefined := matched.genes[np.isnan(scores).any(axis=1)]):
        where = " in some set" if len(matched.sets) > 1 else ""
        message = (
            f"Ranked last{where}, with no score, {counted(len(undefined), 'gene')} whose raw "
            "score no permutation can change"
        )
        notes.append(Note(message, tuple(undefined)))
    if propagation.variance_errors:
        errors = np.concatenate(propagation.variance_errors)
        median, high = np.quantile(errors, [0.5, 0.99])
        message = (
            "Estimated the null variances by random probes. The standard error of a z-score is "
            f"{median:.1%} of it for the median gene, and under {high:.1%} for 99% of genes"
        )
        notes.append(Note(message))
    return notes

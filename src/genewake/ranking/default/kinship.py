"""The default score: predict each gene's label from the genes that share its neighbors."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewake.core.candidates import as_binary, given_genes, take_sets
from genewake.core.errors import InputError
from genewake.core.labels import MatchedLabels
from genewake.core.memory import require_memory
from genewake.core.network import Network
from genewake.core.record import Note, counted
from genewake.core.tasks import run_tasks
from genewake.propagation.kernels import SharedNeighbors
from genewake.propagation.nulls.floorless import in_tail, refine_p_values
from genewake.propagation.nulls.permutations import permutation_p_values
from genewake.propagation.operators import LANES, Operator, blocks
from genewake.propagation.regression.features import diffusion_features
from genewake.propagation.regression.left_out import LeftOut, weighted_sum
from genewake.propagation.regression.series import diffusion
from genewake.ranking.default.verdict import cohesion_test, held_out_recovery, leading_genes
from genewake.ranking.loci import one_gene_a_locus
from genewake.ranking.nulls import NULL_DESCRIPTIONS, null_name
from genewake.ranking.scorer import Assessment, Scorer, Setup, terms_by_rows

PERMUTATIONS = 1000
# In standard deviations of the labels. On shuffled labels a prediction spreads by about 0.1.
NOISE = 0.2
# So small that it only orders the genes which the regression leaves tied.
DIFFUSION_SHARE = 0.005
# Weights go as a power of the credit. A list of HALF_TRUSTED genes gets half of that power.
WEIGHT_POWER, HALF_TRUSTED = 2.5, 10
# Labels can be moved back into place exactly only where a gene's row of the kernel is at hand.
SMALL_STRATUM = 50
# So few candidates' rows cost less than the permutations that would sort them out.
FEW_CANDIDATES = 20


class Layer(NamedTuple):
    """One network's two kernels."""

    ridge: LeftOut
    diffusion: LeftOut


class Fit(NamedTuple):
    """The scores and the regression's predictions, genes by sets, and networks by sets."""

    scores: np.ndarray
    raw: np.ndarray
    weights: np.ndarray


class Kinship(Scorer):
    """max(f − τ, 0) + d / 200: a ridge regression's prediction f, and a diffusion d of the labels.

    Both leave the gene's own label out, and are measured from the mean of the other labels. The
    regression finds the best candidates, but below its noise τ it knows nothing, and the diffusion
    orders the rest. Several networks enter with weights that are learned from each set alone.
    """

    name = "kinship"
    meaning = "how strongly the genes that share a gene's neighbors predict that it is one of yours"
    usual_null = "degree"
    averages_graphs = False
    kernel_on_graphs = SharedNeighbors(probes=16)
    lists_contributors = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        kernel = setup.prepared.named_kernel or SharedNeighbors()
        if not isinstance(kernel, SharedNeighbors):
            msg = f'{self.name} has a kernel of its own, not {kernel.name}. Try `method="z"`.'
            raise InputError(msg)
        self._kernel = kernel

    @property
    def kernel(self) -> SharedNeighbors:
        return self._kernel

    def counted(self, labels: MatchedLabels) -> MatchedLabels:
        return one_gene_a_locus(as_binary(labels))

    def verdict(self, labels: MatchedLabels) -> pd.DataFrame:
        return self._judge(labels, self.scores(labels))

    def scores(self, labels: MatchedLabels) -> np.ndarray:
        return self._fit(labels).scores

    def raw_scores(self, labels: MatchedLabels) -> np.ndarray:
        return self._fit(labels).raw

    def warm_up(self, labels: MatchedLabels) -> None:
        self._layers()

    def assess(self, labels: MatchedLabels, candidates: np.ndarray) -> Assessment:
        fit = self._fit(labels)
        permutations = max(self.setup.permutations or 0, PERMUTATIONS)
        return Assessment(
            fit.scores,
            fit.raw,
            details={"p_value": self._test(labels, candidates, permutations)},
            sets=self._judge(labels, fit.scores),
            network_weights=pd.DataFrame(fit.weights.T, columns=list(self.setup.prepared.layers)),
            settings={"permutations": permutations},
            methods=tuple(self._methods(permutations)),
            notes=tuple(self._notes(labels)),
        )

    def terms(
        self, labels: MatchedLabels, genes: np.ndarray, sets: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        layers = self._layers()
        weights = self._fit(labels).weights if len(layers) > 1 else np.ones((1, len(labels.sets)))
        distinct, kinds = np.unique(weights[:, sets], axis=1, return_inverse=True)
        for kind, shares in enumerate(distinct.T):
            operator = weighted_sum([layer.ridge for layer in layers], shares)
            pairs = np.flatnonzero(kinds.ravel() == kind)
            for at, sources, amounts in terms_by_rows(
                operator, labels.values, genes[pairs], sets[pairs]
            ):
                yield pairs[at], sources, np.where(sources == genes[pairs[at]], 0, amounts)

    def _layers(self) -> list[Layer]:
        prepared = self.setup.prepared
        return [
            prepared.kept((self.kernel.name, name), partial(_layer, self.kernel, network))
            for name, network in prepared.layers.items()
        ]

    def _fit(self, labels: MatchedLabels) -> Fit:
        size, sets = labels.values.shape
        require_memory(
            64 * size * sets,
            job=f"Ranking {counted(size, 'gene')} for {counted(sets, 'set')}",
            way_out="Rank fewer sets at a time.",
        )
        layers = self._layers()
        tasks = [take_sets(labels, np.arange(sets)[some]) for some in blocks(sets, LANES // 2)]
        parts = run_tasks(partial(_fit_some, layers), tasks, description="Ranking")
        return Fit(*(np.hstack(arrays) for arrays in zip(*parts, strict=True)))

    def _test(self, labels: MatchedLabels, candidates: np.ndarray, permutations: int) -> np.ndarray:
        """Test the prediction at equal weights: those learned from the labels would flatter it."""
        ridges, strata = [layer.ridge for layer in self._layers()], self.strata(labels)
        operator = weighted_sum(ridges, [1 / len(ridges)] * len(ridges))
        nulls = [
            (strata[kind], np.flatnonzero(labels.background_of == kind))
            for kind in np.unique(labels.background_of)
        ]
        seed, executor = self.setup.seed, self.setup.executor
        few = candidates.sum(axis=0) <= FEW_CANDIDATES
        p_values = np.ones(candidates.shape)
        if not few.all():
            p_values = permutation_p_values(
                operator,
                labels.values,
                nulls,
                permutations=permutations,
                seed=seed,
                executor=executor,
            ).held
        wanted = in_tail(p_values, permutations) | few
        for null, sets in nulls:
            small = null.labeled & (null.sizes[null.codes] < SMALL_STRATUM)
            wanted[np.ix_(small, sets[~labels.binary[sets]])] = True
        wanted &= candidates
        refine_p_values(
            p_values, wanted, operator, labels.values, nulls, seed=seed, executor=executor
        )
        return p_values

    def _judge(self, labels: MatchedLabels, scores: np.ndarray) -> pd.DataFrame:
        features = [layer.diffusion.whole.features for layer in self._layers()]
        leading, nulls = _leading(labels), self.strata(labels)

        def judge(position: int) -> dict[str, float]:
            genes, strata = leading[position], nulls[labels.background_of[position]]
            cohesion = cohesion_test(features, genes, strata, self.setup.seed)
            return cohesion | held_out_recovery(scores[:, position], genes, strata)

        return pd.DataFrame(run_tasks(judge, range(len(labels.sets))))

    def _methods(self, permutations: int) -> Iterator[str]:
        yield (
            f"Each gene's label was predicted by {self.kernel.description}; genes whose prediction "
            "lay within its noise were ordered by a diffusion of the labels."
        )
        if len(self.setup.prepared.layers) > 1:
            yield (
                "Each network was weighted by how many given genes it predicted from the rest; "
                "in the tests, the networks counted alike."
            )
        yield (
            "A candidate's p-value is the chance of as high a prediction when the other genes' "
            f"labels are permuted {NULL_DESCRIPTIONS[null_name(self.null)]}, from "
            f"{permutations:,} permutations and, in their tail, by importance sampling."
        )

    def _notes(self, labels: MatchedLabels) -> Iterator[Note]:
        error = max(layer.ridge.diagonal_error for layer in self._layers())
        # The label of a list's candidate is 0, so there the estimate leaves nothing behind.
        if error and not given_genes(labels).sum(axis=0).all():
            yield Note(
                "Removed each gene's own label by an estimate, which typically leaves "
                f"{error:.1%} of it in the gene's score"
            )


def _layer(kernel: SharedNeighbors, network: Network) -> Layer:
    ridge = kernel.operator(network)
    steps = diffusion(network.adjacency, diffusion_features(network))
    layer = Layer(ridge, LeftOut(steps, refit=False, probes=ridge.probes))
    for operator in layer:
        operator.expect_columns(np.inf)
    return layer


def _leading(labels: MatchedLabels) -> list[np.ndarray]:
    given = given_genes(labels)
    return [
        leading_genes(labels.column(position), genes)
        for position, genes in enumerate(np.split(given.indices, given.indptr[1:-1]))
    ]


def _fit_some(layers: list[Layer], labels: MatchedLabels) -> Fit:
    """Score a few sets. Beside their labels, the kernels multiply their backgrounds."""
    labeled = labels.backgrounds[labels.background_of].T * 1.0
    count, values = labeled.sum(axis=0), labels.values.toarray()
    centered = values - labeled * (values.sum(axis=0) / count)
    # How far the mean of the other genes' labels lies below that of all, and their spread.
    shift = centered / np.maximum(count - labeled, 1)
    squares = np.sum(centered**2, axis=0) - centered * (centered + shift)
    spread = np.sqrt(squares.clip(0) / np.maximum(count - labeled, 1))

    def from_the_others(operator: Operator) -> np.ndarray:
        of_labels, of_background = np.hsplit(operator.multiply(np.hstack([centered, labeled])), 2)
        return of_labels + of_background * shift

    predictions = np.array([from_the_others(layer.ridge) for layer in layers])
    diffusions = np.array([from_the_others(layer.diffusion) for layer in layers])
    weights = _network_weights(predictions, labels, centered, labeled)
    raw = np.einsum("ns,ngs->gs", weights, predictions) / np.sqrt(_measured_share(layers, labeled))
    noise = NOISE * spread * np.linalg.norm(weights, axis=0)
    scores = (raw - noise).clip(0) + DIFFUSION_SHARE * np.einsum("ns,ngs->gs", weights, diffusions)
    return Fit(scores, raw, weights)


def _measured_share(layers: list[Layer], labeled: np.ndarray) -> np.ndarray | float:
    """Return how much of what each gene shares is with labeled genes, or with itself.

    Unmeasured genes lie among their like, and their predictions would otherwise spread less.
    """
    if labeled.all():
        return 1.0
    unlabeled, missing, total = 1 - labeled, np.zeros(labeled.shape), np.zeros(len(labeled))
    for layer in layers:
        features = layer.ridge.whole.features
        own = features.power(2).sum(axis=1)
        missing += features @ (features.T @ unlabeled) - own[:, None] * unlabeled
        total += features @ features.sum(axis=0)
    return 1 - missing / np.where(total > 0, total, 1)[:, None]


def _network_weights(
    predictions: np.ndarray, labels: MatchedLabels, centered: np.ndarray, labeled: np.ndarray
) -> np.ndarray:
    """Credit each network for the set's genes that it predicts, beyond its share of all genes."""
    if len(predictions) == 1:
        return np.ones((1, centered.shape[1]))
    spread = np.sqrt(np.sum(centered**2, axis=0) / labeled.sum(axis=0))
    found = (predictions / spread).clip(0, 1)
    by_chance = np.einsum("ngs,gs->ns", found, labeled) / labeled.sum(axis=0)
    leading = _leading(labels)
    credit = np.column_stack(
        [
            found[:, genes, position].sum(axis=1) - len(genes) * by_chance[:, position]
            for position, genes in enumerate(leading)
        ]
    )
    trust = 1 / (1 + (HALF_TRUSTED / np.array([len(genes) for genes in leading])) ** 2)
    weights = (1 + credit.clip(0)) ** (WEIGHT_POWER * trust)
    return weights / weights.sum(axis=0)

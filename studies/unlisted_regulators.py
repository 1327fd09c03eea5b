"""The false share at 10% FDR, when a third of the regulators is measured but not listed."""

import numpy as np

import genewake as gw

SEEDS = 3
# Genes, regulators, samples and hidden factors.
CASES = [
    (300, 30, 50, 0),
    (300, 30, 150, 0),
    (300, 30, 500, 0),
    (200, 6, 500, 0),
    (300, 30, 150, 5),
]


def counts(genes: int, regulators: int, samples: int, factors: int, seed: int) -> list[int]:
    """Return the numbers of true edges named, of edges named, and of true edges to be found."""
    rng = np.random.default_rng([genes, samples, factors, seed])
    expression, truth = gw.simulation.regulated_expression(
        genes, regulators=regulators, samples=samples, rng=rng
    )
    expression += rng.normal(size=(samples, factors)) @ rng.normal(0, 0.4, (factors, genes))
    listed = rng.permutation(expression.columns[:regulators])[: 2 * regulators // 3]
    named = gw.infer(expression, regulators=listed).select(fdr=0.1)
    return [
        len(named.merge(truth, on=["source", "target"])),
        len(named),
        truth["source"].isin(listed).sum(),
    ]


if __name__ == "__main__":
    for case in CASES:
        true, named, sought = np.sum([counts(*case, seed) for seed in range(SEEDS)], axis=0)
        print(f"{case}: {1 - true / named:.0%} of {named:,} false, {true / sought:.0%} found")

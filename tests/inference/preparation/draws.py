"""Independent genes, measured in the ways that make them seem dependent."""

import numpy as np

from genewake.inference.preparation.pipeline import Preparation, prepare_data
from genewake.io import as_expression


def prepared(expression, **options):
    return prepare_data(as_expression(expression), Preparation(**options))


def umi_counts(samples, genes, rng, *, level=-1.5, latent=None):
    rates = np.exp(rng.normal(level, 1.2, genes) + rng.normal(0, 0.6, (samples, 1)))
    latent = rng.normal(size=rates.shape) if latent is None else latent
    return rng.poisson(rates * np.exp(0.6 * latent))


def log_normalized(samples, genes, rng):
    counts = umi_counts(samples, genes, rng)
    return np.log1p(counts * 1e4 / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def scaled(samples, genes, rng):
    values = log_normalized(samples, genes, rng)
    return np.minimum((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9), 10)


def low_counts(samples, genes, rng):
    return np.minimum(umi_counts(samples, genes, rng, level=0.3), 30)


def unlogged(samples, genes, rng):
    return np.exp(
        rng.normal(5, 1, genes)
        + rng.normal(0, 0.7, (samples, 1))
        + rng.normal(0, 0.3, (samples, genes))
    )


def dominated(samples, genes, rng):
    amounts = np.exp(rng.normal(7, 1, genes) + rng.normal(0, 0.2, (samples, genes)))
    amounts[:, :3] = 1_000 * genes * np.exp(rng.normal(0, 0.8, (samples, 3)))
    return rng.multinomial(4_000 * genes, amounts / amounts.sum(axis=1, keepdims=True))


def heavy_tails(samples, genes, rng):
    return rng.standard_t(2, (samples, genes))


def wild_sample(samples, genes, rng):
    values = rng.normal(size=(samples, genes))
    values[2] *= 8
    return values


def missing_in_runs(samples, genes, rng):
    """Low values go missing, and whole runs of samples lack the same genes."""
    values = rng.normal(size=(samples, genes))
    lost = (rng.random((8, genes)) < 0.25)[np.arange(samples) % 8]
    return np.where(lost | (values < rng.normal(-1.5, 0.5, genes)), np.nan, values + 20)


NULLS = [
    umi_counts,
    log_normalized,
    scaled,
    low_counts,
    unlogged,
    dominated,
    heavy_tails,
    wild_sample,
    missing_in_runs,
]


# The preparation leaves these to the model's hidden factors.
WITH_A_FACTOR = [unlogged, wild_sample]


def z_scores(data):
    """Fisher's z of each pair, which is standard normal among independent Gaussian genes."""
    correlations = np.corrcoef(data.values.T)[np.triu_indices(len(data.genes), 1)]
    return np.arctanh(correlations) * np.sqrt(data.degrees_of_freedom - 2)

"""Inference from single cells: time, memory, and whether the edges repeat.

    python benchmarks/single_cells.py [pbmc] [halves] [null] [large]

``pbmc`` and ``large`` run the command, on the real cells and on a simulated file of 50,000 cells by
30,000 genes. ``halves`` checks the edges of one half of the cells in the other. ``null`` redraws
each gene independently, given the cells' depths.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import genewake as gw

PBMC = Path(os.environ["GENEWAKE_DATA"], "data", "expression", "pbmc")
GENES = 2_000


def command(expression: Path, folder: Path) -> pd.DataFrame:
    """Run the command, print its time and the most memory of any so far, and return its edges."""
    start, edges = time.perf_counter(), folder / "edges.tsv"
    arguments = ["infer", expression, "--most-variable", str(GENES), "-o", edges]
    subprocess.run([sys.executable, "-m", "genewake", *arguments], check=True)
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    print(f"{expression.name}: {time.perf_counter() - start:.0f} s, {gigabytes:.1f} GB")
    return pd.read_table(edges)


def pbmc(folder: Path) -> None:
    """Time the real cells."""
    print(command(PBMC, folder).query("source == 'S100A8' and target == 'S100A9'"))


def halves(folder: Path) -> None:
    """Print how many of one half's edges have the same sign in the other half."""
    cells = gw.io.as_expression(PBMC)
    half = np.random.default_rng(0).permutation(len(cells.samples)) % 2 == 0
    found = gw.infer(cells.take(samples=half), most_variable=GENES)
    named, other = found.select(fdr=0.1), cells.take(samples=~half)
    depths = other.values.sum(axis=1)[:, None]
    values = other.values[:, other.genes.get_indexer(found.genes)].toarray()
    values = np.log1p(values / depths * np.median(depths))
    values = (values - values.mean(axis=0)) / values.std(axis=0).clip(1e-9)
    factors = np.linalg.qr(values @ found.loadings.to_numpy())[0]
    # The markers of one cell type correlate whatever their edges, so the second is the harder test.
    for given, left in (
        ("", values),
        (", given the factors", values - factors @ (factors.T @ values)),
    ):
        first, second = (
            left[:, found.genes.get_indexer(named[end])] for end in ("source", "target")
        )
        same = np.sign(np.sum(first * second, axis=0)) == np.sign(named["partial_correlation"])
        print(f"halves: {len(named):,} edges, {same.mean():.0%} with the same sign{given}")


def null(folder: Path) -> None:
    """Print the edges among negative binomial genes with the real means, dispersions and depths."""
    counts, rng = gw.io.as_expression(PBMC).values.astype(float), np.random.default_rng(0)
    depths = counts.sum(axis=1) / counts.sum(axis=1).mean()
    means = counts.sum(axis=0) / depths.sum()
    dispersions = (
        (counts.power(2).sum(axis=0) - counts.sum(axis=0)) / (means**2 * (depths @ depths)) - 1
    ).clip(0.01)
    genes = [
        sparse.csr_array(
            rng.poisson(mean * depths * rng.gamma(1 / spread, spread, len(depths)))[None]
        )
        for mean, spread in zip(means, dispersions, strict=True)
    ]
    found = gw.infer(sparse.vstack(genes).T, most_variable=GENES)
    print(f"null: {len(found.select(fdr=0.1))} edges")


def large(folder: Path) -> None:
    """Time 50,000 cells of eight types, with 5% of 30,000 genes detected in each."""
    import anndata

    rng, blocks = np.random.default_rng(0), []
    base = np.exp(rng.normal(-4.2, 1.8, 30_000))
    types = base * np.exp(rng.normal(0, 1.5, (8, len(base))) * (rng.random((8, len(base))) < 0.03))
    for block in range(100):
        # A Poisson number of reads for each gene, each falling on a cell by its depth.
        depths = rng.lognormal(0, 0.4, 500)
        genes = np.repeat(
            np.arange(len(base), dtype=np.int32), rng.poisson(types[block % 8] * depths.sum())
        )
        cells = rng.choice(len(depths), len(genes), p=depths / depths.sum()).astype(np.int32)
        blocks.append(
            sparse.csr_matrix((np.ones(len(genes), np.float32), (cells, genes)), (500, len(base)))
        )
    counts = sparse.vstack(blocks)
    print(f"large: {counts.nnz / np.prod(counts.shape):.1%} nonzero")
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(counts).write_h5ad(folder / "large.h5ad")
    del counts, blocks
    command(folder / "large.h5ad", folder)


if __name__ == "__main__":
    warnings.simplefilter("ignore", gw.ConvergenceWarning)
    with tempfile.TemporaryDirectory() as scratch:
        for case in (pbmc, halves, null, large):
            if case.__name__ in (sys.argv[1:] or ["pbmc"]):
                case(Path(scratch))

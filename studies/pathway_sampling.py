"""Case study 2: differential expression simulated from KEGG pathways, on the HPRD network."""

import itertools

import numpy as np
import pandas as pd
from case_study import Claim, Findings, Setup, contrast, main, p_text
from scipy import stats

import genewake as gw

METHODS = ["raw", "ml", "gm", "ber_s", "ber_p", "mc", "z"]
GRID = list(itertools.product([1, 3, 5], [0.3, 0.5, 0.7], [1e-2, 1e-3, 1e-4]))
FORMULA = "auprc ~ method + method:stratum + array + C(k) + C(r) + C(p_max) + C(fdr)"
# In each stratum, the winner and the loser, with their predicted AUPRCs on the Lym array.
PUBLISHED = {
    "labeled": ("z", "raw", "0.48 to 0.37"),
    "unlabeled": ("raw", "z", "0.069 to 0.049"),
    "overall": ("raw", "z", "0.25 to 0.17"),
}


def study(setup: Setup) -> Findings:
    network, pathways = gw.prepare(setup.network("hprd")), setup.gene_sets("kegg_hprd")
    genes = setup.table("networks/hprd_genes.tsv").set_index("gene")
    arrays = {name: genes.index[genes[name.lower()] == 1] for name in ("Lym", "ALL")}
    table = pd.concat(
        run_grid(setup, network, pathways, arrays[array], fdr).assign(array=array, fdr=fdr)
        for array, fdr in itertools.product(arrays, (0.05, 0.1))
    )
    model = gw.evaluation.explanatory_model(table, FORMULA)
    predicted = model.marginal_means(["array", "stratum", "method"], at={"fdr": 0.1})
    published = setup.table("../reference/pathway_sampling_means.tsv")
    beside = predicted.merge(published.iloc[:, :4].rename(columns={"auprc": "published"}))
    gap = (beside["mean"] - beside["published"]).abs().max()
    claim = f"all {len(beside)} predicted AUPRCs are within 0.03 of the authors'"

    references = pd.concat(
        gw.null_moments(network, background=measured)
        .reset_index(names="gene")
        .assign(array=array, labeled=network.network.genes.isin(measured))
        for array, measured in arrays.items()
    )
    references["in_pathway"] = references["gene"].isin(pathways.genes)
    return Findings(
        [
            *performance_claims(model, predicted),
            Claim(claim, "", f"largest gap {gap:.3f}", gap <= 0.03),
            *bias_claims(references),
        ],
        {"Predicted AUPRC at 10% FDR": beside},
        {"figure_2a_references": references, "figure_2b_predictions": beside},
    )


def run_grid(
    setup: Setup, network: gw.PreparedNetwork, pathways: gw.Labels, measured: pd.Index, fdr: float
) -> pd.DataFrame:
    """Evaluate the whole grid in one call, in which all instances share their permutations."""
    signals = [
        gw.simulation.pathway_signals(
            network.network,
            pathways,
            instances=setup.scaled(50),
            k=k,
            share=r,
            p_max=p_max,
            background=measured,
            fdr=fdr,
            rng=setup.seed * len(GRID) + cell,
        )
        for cell, (k, r, p_max) in enumerate(GRID)
    ]
    design = pd.DataFrame(np.repeat(GRID, setup.scaled(50), axis=0), columns=["k", "r", "p_max"])
    design.index = design.index.astype(str)
    labels, truth, p_values = (
        pd.concat([getattr(one, part) for one in signals], axis=1).set_axis(design.index, axis=1)
        for part in ("labels", "truth", "p_values")
    )
    table = gw.evaluate(
        network,
        labels,
        truth,
        methods=METHODS,
        strata="labeled",
        rank_positives=True,
        permutations=setup.scaled(1000),
        rng=setup.seed,
        executor=setup.executor,
    ).table
    labeled, original = labels.iloc[:, 0].notna(), []
    for stratum, among in {"labeled": labeled, "unlabeled": ~labeled, "overall": None}.items():
        auprc = gw.evaluation.ranking_metrics(-p_values, truth, among=among).auprc
        rows = {"set": design.index, "method": "original", "stratum": stratum, "auprc": auprc}
        original.append(pd.DataFrame(rows)[design.index.isin(table["set"])].dropna())
    return pd.concat([table, *original], join="inner").join(design, on="set")


def performance_claims(
    model: gw.evaluation.ExplanatoryModel, predicted: pd.DataFrame
) -> list[Claim]:
    contrasts = model.contrasts("method", by="stratum")
    means = predicted.set_index(["array", "stratum", "method"])["mean"]
    claims = []
    for stratum, (winner, loser, published) in PUBLISHED.items():
        lead, p_value = contrast(contrasts[contrasts["stratum"] == stratum], winner, loser)
        found = " to ".join(f"{means['Lym', stratum, method]:.3f}" for method in (winner, loser))
        claim, holds = f"{stratum}: {winner} beats {loser}", lead > 0 and p_value < 1e-10
        claims.append(Claim(claim, f"{published}, p < 1e-10", f"{found}, {p_text(p_value)}", holds))
    return claims


def bias_claims(references: pd.DataFrame) -> list[Claim]:
    claims = []
    for array, genes in references.groupby("array", sort=False):
        labeled = genes["labeled"]
        for statement, rows, column, higher in [
            ("labeled pathway genes have lower b", genes[labeled], "in_pathway", False),
            ("unlabeled pathway genes have higher b", genes[~labeled], "in_pathway", True),
            ("labeled genes have higher b", genes, "labeled", True),
        ]:
            these, others = (rows["mean_reference"][rows[column] == side] for side in (True, False))
            p_value = stats.mannwhitneyu(these, others).pvalue
            found = f"{these.median():.3f} to {others.median():.3f}, {p_text(p_value)}"
            holds = (these.median() > others.median()) == higher and p_value < 1e-16
            claims.append(Claim(f"{array}: {statement}", "p < 1e-16", found, holds))
    return claims


if __name__ == "__main__":
    main(study, __doc__)

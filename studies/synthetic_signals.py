"""Case study 1: biased and unbiased synthetic signals on the yeast network."""

import numpy as np
import pandas as pd
from case_study import Claim, Findings, Setup, contrast, main, p_text
from scipy import stats

import genewake as gw

METHODS = ["raw", "ml", "gm", "ber_s", "ber_p", "mc", "z"]
WINS = [("biased", "raw", "z"), ("biased", "pagerank", "random"), ("unbiased", "z", "raw")]


def study(setup: Setup) -> Findings:
    network = gw.prepare(gw.largest_component(setup.network("yeast")))
    instances, permutations = setup.scaled(100), setup.scaled(10_000)
    options = {"instances": instances, "rng": setup.seed}
    signals = {
        "biased": gw.simulation.biased_signals(network.network, **options),
        "unbiased": gw.simulation.unbiased_signals(
            network.network, permutations=permutations, **options
        ),
    }
    options = {"permutations": permutations, "rng": setup.seed, "executor": setup.executor}
    performance = pd.concat(
        gw.evaluate(network, one.labels, one.truth, methods=METHODS, **options).table.assign(
            signal=kind
        )
        for kind, one in signals.items()
    ).melt(["set", "signal", "method"], ["auroc", "auprc"], "metric", "performance")
    # Every target is unlabeled, so ber_s repeats raw.
    modeled = performance[performance["method"] != "ber_s"]
    model = gw.evaluation.explanatory_model(
        modeled, "performance ~ method + method:signal + metric"
    )
    means = performance.pivot_table("performance", "method", ["signal", "metric"], sort=False)

    diagnoses = {
        kind: gw.diagnose(network, one.labels, one.truth, kernel="regularized_laplacian")
        for kind, one in signals.items()
    }
    references = diagnoses["biased"].references.set_index("gene")["mean_reference"]
    ranks = pd.concat(
        rank_true_genes(network, one, method).assign(signal=kind, method=method)
        for kind, one in signals.items()
        for method in ("raw", "ml", "z")
    ).join(references, on="gene")
    filtering, filtering_claims = filter_edges(setup, network.network, signals["biased"])
    return Findings(
        [
            *performance_claims(model, modeled, means),
            *rank_claims(ranks),
            *diagnosis_claims(diagnoses),
            *filtering_claims,
        ],
        {
            "Mean performance": means.set_axis(map(" ".join, means.columns), axis=1).reset_index(),
            model.summary().title: model.coefficients,
        },
        {
            "figure_1a_ranks": ranks,
            "figure_1b_performance": performance,
            "yeast_filtering": filtering.reset_index(),
        },
    )


def rank_true_genes(
    network: gw.PreparedNetwork, signals: gw.simulation.Signals, method: str
) -> pd.DataFrame:
    truth = signals.truth.dropna()
    scores = gw.rank(network, signals.labels, method=method).scores.loc[truth.index]
    ranks = scores.rank(ascending=False, pct=True).where(truth == 1)
    ranks = ranks.melt(var_name="set", value_name="rank", ignore_index=False)
    return ranks.dropna().reset_index(names="gene")


def performance_claims(
    model: gw.evaluation.ExplanatoryModel, performance: pd.DataFrame, means: pd.DataFrame
) -> list[Claim]:
    together = model.contrasts("method", by="signal")
    # The paper's model has one contrast for both metrics, so each is also tested on its own.
    apart = {
        metric: gw.evaluation.explanatory_model(rows, "performance ~ method * signal").contrasts(
            "method", by="signal"
        )
        for metric, rows in performance.groupby("metric", sort=False)
    }
    claims = []
    for signal, winner, loser in WINS:
        claim = f"{signal}: {winner} beats {loser}"
        lead, p_value = contrast(together[together["signal"] == signal], winner, loser)
        claims.append(Claim(claim, "p < 1e-10", p_text(p_value), lead > 0 and p_value < 1e-10))
        for metric, contrasts in apart.items():
            lead, p_value = contrast(contrasts[contrasts["signal"] == signal], winner, loser)
            mean = means[signal, metric]
            found = f"{mean[winner]:.3f} to {mean[loser]:.3f}, {p_text(p_value)}"
            claims.append(Claim(f"{claim}, {metric} alone", "", found, lead > 0 and p_value < 0.05))
    for (signal, metric), mean in means.items():
        raw, hybrid, z = mean[["raw", "ber_p", "z"]]
        found, between = f"{raw:.3f}, {hybrid:.3f}, {z:.3f}", min(raw, z) < hybrid < max(raw, z)
        claims.append(
            Claim(f"{signal}, {metric}: ber_p lies between raw and z", "", found, between)
        )
    return claims


def rank_claims(ranks: pd.DataFrame) -> list[Claim]:
    trend = {
        method: stats.spearmanr(rows["mean_reference"], rows["rank"]).statistic
        for method, rows in ranks.groupby("method")
    }
    statements = {
        "raw": ("raw finds positives of high b", trend["raw"] < -0.3),
        "ml": ("ml finds positives of low b", trend["ml"] > 0.3),
        "z": ("z finds both alike", abs(trend["z"]) < 0.3),
    }
    return [
        Claim(claim, "", f"correlation of rank and b {trend[method]:+.2f}", holds)
        for method, (claim, holds) in statements.items()
    ]


def diagnosis_claims(diagnoses: dict[str, gw.Diagnosis]) -> list[Claim]:
    return [
        Claim(
            f"{kind}: diagnose advises {method}",
            "",
            f"{found.method}; alignment {found.alignment:.3f}, "
            f"{found.table['aligned'].sum()} of {len(found.table)} sets aligned",
            found.method == method,
        )
        for (kind, found), method in zip(diagnoses.items(), ("raw", "z"), strict=True)
    ]


def filter_edges(
    setup: Setup, network: gw.Network, signals: gw.simulation.Signals
) -> tuple[pd.DataFrame, list[Claim]]:
    edges = setup.table("networks/yeast.tsv").query("confidence == 'high'")
    ends = np.array([network.genes.get_indexer(edges[end]) for end in ("source", "target")])
    confident = gw.io.network_from_edges(network.genes, *ends[:, (ends >= 0).all(axis=0)])
    labeled = signals.labels.iloc[:, 0].notna()
    table = pd.DataFrame({"labeled": labeled})
    for name, version in {"all_edges": network, "high_confidence": confident}.items():
        table[name] = gw.null_moments(version, background=network.genes[labeled])["mean_reference"]
    claims = []
    for rises, rows in table.groupby("labeled"):
        change = rows["high_confidence"] - rows["all_edges"]
        p_value = stats.wilcoxon(change).pvalue
        claim = f"filtering {'raises b on labeled' if rises else 'lowers b on unlabeled'} genes"
        holds = (change.median() > 0) == rises and p_value < 1e-16
        claims.append(
            Claim(claim, "p < 1e-16", f"{change.median():+.3f}, {p_text(p_value)}", holds)
        )
    return table, claims


if __name__ == "__main__":
    main(study, __doc__)

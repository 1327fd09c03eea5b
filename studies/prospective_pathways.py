"""Case study 3: predict the genes that KEGG added from 2011 to 2018, on BioGRID of 2010."""

import numpy as np
import pandas as pd
from case_study import Claim, Findings, Setup, contrast, main, near, p_text

import genewake as gw

PUBLISHED_MEANS = {
    "raw": {"auroc": 0.679, "auprc": 0.038},
    "ber_p": {"auroc": 0.736, "auprc": 0.038},
    "mc": {"auroc": 0.743, "auprc": 0.017},
    "z": {"auroc": 0.789, "auprc": 0.029},
}
# Exact scores must give the digits shown, and those that permute have Monte Carlo error.
TOLERANCES = {"raw": 5e-4, "z": 5e-4, "ber_p": 5e-3, "mc": 5e-3}
THRESHOLDS = (0.3, 0.9)


def study(setup: Setup) -> Findings:
    network = gw.prepare(setup.network("biogrid_2010"))
    old, new = setup.gene_sets("kegg_2011"), setup.gene_sets("kegg_2018")
    evaluation = gw.evaluate(
        network,
        old,
        new,
        methods=list(PUBLISHED_MEANS),
        permutations=setup.scaled(10_000),
        rng=setup.seed,
        executor=setup.executor,
    )
    diagnosis = gw.diagnose(
        network, old, new, kernel="regularized_laplacian", thresholds=THRESHOLDS
    )
    bias = diagnosis.table.set_index("set")["set_bias"].rename("path_var_ref")
    table = evaluation.table.join(bias, on="set")
    model = gw.evaluation.explanatory_model(table, "auroc ~ method + method:path_var_ref")

    versions = {str(cutoff): gw.threshold(network.network, cutoff) for cutoff in THRESHOLDS}
    options = {"methods": ["raw", "z"], "baselines": False, "executor": setup.executor}
    filtered = pd.concat(
        gw.evaluate(version, old, new, **options).table.assign(threshold=cutoff)
        for cutoff, version in ({"0": network} | versions).items()
    ).join(bias, on="set")
    by_threshold = filtered.pivot_table("auroc", "threshold", "method")

    along_bias = {"path_var_ref": np.linspace(bias.min(), bias.max(), 50)}
    ranks = diagnosis.positives.rename(columns={"rank_raw": "raw", "rank_z": "z"})
    ranks = ranks.melt(["set", "gene", "variance_reference"], ["raw", "z"], "method", "rank")
    rank_model = gw.evaluation.explanatory_model(ranks, "rank ~ method * variance_reference")
    along_variance = {
        "variance_reference": np.linspace(*ranks["variance_reference"].agg(["min", "max"]))
    }
    return Findings(
        [
            *performance_claims(evaluation),
            *bias_claims(model, diagnosis),
            *filtering_claims(filtered, by_threshold),
        ],
        {
            "Mean performance": evaluation.summary().table,
            model.summary().title: model.coefficients,
            "Mean AUROC without the edges under a threshold": by_threshold.reset_index(),
        },
        {
            "figure_3a_pathways": diagnosis.table,
            "figure_3b_ranks": ranks,
            "figure_3b_fit": rank_model.marginal_means(
                ["method", *along_variance], at=along_variance
            ),
            "figure_3c_coefficients": model.coefficients,
            "figure_3d_predictions": model.marginal_means(["method", *along_bias], at=along_bias),
            "prospective_filtering": filtered,
        },
    )


def performance_claims(evaluation: gw.Evaluation) -> list[Claim]:
    means = evaluation.performance.set_index(["method", "metric"])["mean"]
    claims = [
        near(f"mean {metric} of {method}", value, means[method, metric], within=TOLERANCES[method])
        for method, values in PUBLISHED_MEANS.items()
        for metric, value in values.items()
    ]
    tests = evaluation.comparisons.query("first == 'raw' and second == 'z'").set_index("metric")
    auroc, auprc = tests.loc["auroc"], tests.loc["auprc"]
    wins = auroc["difference"] < 0 and auroc["fdr"] < 1e-8
    return [
        *claims,
        Claim("z beats raw in AUROC, paired FDR", "5.39e-09", f"{auroc['fdr']:.3g}", wins),
        Claim("neither does in AUPRC", "0.701", f"{auprc['fdr']:.3g}", auprc["fdr"] > 0.05),
    ]


def bias_claims(model: gw.evaluation.ExplanatoryModel, diagnosis: gw.Diagnosis) -> list[Claim]:
    slopes = model.trends("method", along="path_var_ref").set_index("method")["estimate"]
    lead, p_value = contrast(model.contrasts("method", along="path_var_ref"), "z", "raw")
    advice = f"{diagnosis.bias}, {diagnosis.method}"
    return [
        near("interaction term of raw", -1.387, slopes["raw"], within=5e-4),
        near("interaction term of z", -0.484, slopes["z"], within=5e-4),
        Claim("the bias affects z less", "p < 1e-4", p_text(p_value), lead > 0 and p_value < 1e-4),
        Claim("diagnose: the bias, and the advice", "variance, z", advice, advice == "variance, z"),
    ]


def filtering_claims(filtered: pd.DataFrame, by_threshold: pd.DataFrame) -> list[Claim]:
    claims = [
        Claim(
            f"filtering lowers the AUROC of {method}",
            "",
            ", ".join(f"{mean:.3f}" for mean in means),
            bool((means.iloc[1:] < means.iloc[0]).all()),
        )
        for method, means in by_threshold.items()
    ]
    model = gw.evaluation.explanatory_model(filtered, "auroc ~ method + path_var_ref + threshold")
    intervals = model.coefficients.set_index("term")[["low", "high"]]
    for term, published in {
        "method[T.z]": [0.502, 0.747],
        "threshold[T.0.9]": [-0.73, -0.432],
    }.items():
        found = intervals.loc[term]
        holds = bool(np.allclose(found, published, atol=0.01))
        claims.append(
            Claim(f"interval of {term}", f"{published}", f"{found.round(3).tolist()}", holds)
        )
    return claims


if __name__ == "__main__":
    main(study, __doc__)

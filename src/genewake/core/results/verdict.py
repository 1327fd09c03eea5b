"""What a network has to say about a list of genes, in a biologist's words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from genewake.core.record import counted, some_of

#: A list hangs together if its p-value is at most this.
ALPHA = 0.05
#: The FDR at which candidates, pathways, modules and edges are named.
FDR = 0.1
#: A list that beats every random one has this p-value, which is then only a bound.
LEAST_P = 0.001

ON_A_PART = (
    "Some of your genes may still share a pathway or a module: enrich and modules test that."
)
_AT_MOST_A_HINT = "That lead has no p-value, and by itself is at most a hint."
RANDOM_GENES = {
    "uniform": "random genes",
    "degree": "random genes with as many partners",
    "strata": "random genes of the same strata",
}


def p_text(p_value: float, *, floor: float = 0) -> str:
    """Write a p-value for a sentence. One at the `floor` is only a bound.

    Examples
    --------
    >>> p_text(0.0312), p_text(4.2e-17), p_text(0.001, floor=0.001)
    ('p = 0.031', 'p = 4e-17', 'p ≤ 0.001')
    """
    digits = ".2g" if p_value >= 1e-4 else ".0e"
    return f"p {'≤' if p_value <= floor else '='} {p_value:{digits}}"


def has_verdict(sets: pd.DataFrame) -> bool:
    """Tell whether the score that made a ranking's table of `sets` has tested them."""
    return "p_value" in sets


def says_nothing(sets: pd.DataFrame) -> bool:
    """Tell whether the sets were tested, and none hangs together."""
    return has_verdict(sets) and bool(is_loose(sets).all())


def is_loose(sets: pd.DataFrame) -> pd.Series:
    """Tell, for each set, whether it could be judged and hangs together no more than by chance."""
    return (sets["p_value"] > ALPHA) & (sets["genes"] != 1)


def verdict(sets: pd.DataFrame, null: str) -> list[str]:
    """Say whether the sets hang together, and how well their own genes are found."""
    if not has_verdict(sets):
        return []
    random = RANDOM_GENES[null]
    return list(_on_one(sets.iloc[0], random) if len(sets) == 1 else _on_many(sets, random))


def on_weights(weights: pd.DataFrame) -> list[str]:
    """Say how much each of several networks counted."""
    means = weights.mean().dropna().sort_values(ascending=False, kind="stable")
    if len(means) < 2:
        return []
    shares = ", ".join(f"{name} {share:.0%}" for name, share in means.items())
    over = ", on average over the sets" if len(weights) > 1 else ""
    return [f"The networks got these weights from how well each finds your genes{over}: {shares}."]


def on_discoveries(rates: pd.DataFrame) -> str:
    """Count the candidates that pass the FDR, and say how many of them to doubt."""
    passing = (rates.to_numpy() <= FDR).sum(axis=0)
    if not passing.any():
        return f"No candidate passes {FDR:.0%} FDR: none lies nearer than chance could explain."
    total, sets = int(passing.sum()), int(np.count_nonzero(passing))
    found = f"{counted(total, 'candidate')} {'passes' if total == 1 else 'pass'} {FDR:.0%} FDR"
    if len(passing) > 1:
        # The rate holds within each set, so among many random sets all that pass are false.
        return (
            f"{found}, in {sets:,} of the {len(passing):,} sets. Up to one "
            f"random list in {1 / FDR:.0f} gets some too."
        )
    if total == 1:
        return f"{found}. Up to one random list in {1 / FDR:.0f} gets one too."
    return (
        f"{found}: they lie nearer to your genes than chance explains, though about one in "
        f"{1 / FDR:.0f} of them may be false."
    )


def percent(share: float) -> str:
    """Write a share, and do not round a small one to nothing.

    Examples
    --------
    >>> [percent(share) for share in (0.754, 0.0062, 0.0)]
    ['75%', '0.6%', '0%']
    """
    return f"{100 * share:.1g}%" if share < 0.0095 else f"{share:.0%}"


def _on_one(row: pd.Series, random: str) -> Iterator[str]:
    count = int(row["genes"])
    if count == 1:
        yield "One gene is no list to judge: the candidates are the genes that lie most like it."
        return
    yours = f"your {count:,} genes" if count else "the genes with your highest values"
    chance = p_text(row["p_value"], floor=LEAST_P)
    if row["p_value"] > ALPHA:
        yield (
            f"The network has nothing to say about {yours}: they hang together no more tightly "
            f"than {random} do by chance ({chance}). Do not rely on the order of the candidates."
        )
    else:
        times = (
            f"{row['cohesion']:,.1f} times as tightly as" if row.notna()["cohesion"] else "unlike"
        )
        yield f"{yours.capitalize()} hang together in the network, {times} {random} ({chance})."
    if row.notna()["held_out_auroc"]:
        check = _on_hiding("each of them", row, int(row["top"]))
        only_sign = row["p_value"] > ALPHA and row["held_out_auroc"] > row["chance_auroc"]
        yield f"{check} {_AT_MOST_A_HINT}" if only_sign else check


def _on_many(sets: pd.DataFrame, random: str) -> Iterator[str]:
    tested, loose = sets[sets["genes"] != 1], sets.index[is_loose(sets)]
    if tight := len(tested) - len(loose):
        yield (
            f"{tight:,} of the {len(sets):,} sets {'hangs' if tight == 1 else 'hang'} together "
            f"more tightly than {random} (p ≤ {ALPHA}; by chance, one in {1 / ALPHA:.0f} would)."
        )
    if len(loose):
        which = "any" if len(loose) == len(sets) else f"{len(loose):,}"
        yield (
            f"The network has nothing to say about {which} of the {len(sets):,} sets, whose genes "
            f"hang together no more tightly than {random}: {some_of(loose, limit=3)}."
        )
    if len(tested) < len(sets):
        yield f"A single gene is no list to judge, which leaves out {len(sets) - len(tested):,}."
    if (means := tested.mean()).notna()["held_out_auroc"]:
        yield _on_hiding("each gene of each set", means, int(tested["top"].max()))


def _on_hiding(genes: str, row: pd.Series, top: int) -> str:
    return (
        f"As a check, {genes} was hidden in turn: {percent(row['held_out_in_top'])} came back "
        f"among the best {top:,} ({percent(row['chance_in_top'])} by chance), and on average they "
        f"outranked {row['held_out_auroc']:.0%} of the candidates ({row['chance_auroc']:.0%} by "
        "chance)."
    )

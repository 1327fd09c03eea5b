"""What a network has to say about a list of genes, in a biologist's words."""

from collections.abc import Iterator

import pandas as pd

from genewake.core.record import counted, some_of

#: A list hangs together if its p-value is at most this.
ALPHA = 0.05
#: The FDR at which candidates are counted.
FDR = 0.1

RANDOM_GENES = {
    "uniform": "random genes",
    "degree": "random genes of like degree",
    "strata": "random genes of the same strata",
}


def has_verdict(sets: pd.DataFrame) -> bool:
    """Tell whether the score that made a ranking's table of `sets` has tested them."""
    return "p_value" in sets


def says_nothing(sets: pd.DataFrame) -> bool:
    """Tell whether the sets were tested, and none hangs together."""
    return has_verdict(sets) and bool(((sets["p_value"] > ALPHA) & (sets["genes"] != 1)).all())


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
    """Count the candidates that pass the FDR."""
    passing = (rates.to_numpy() <= FDR).sum(axis=0)
    if not passing.any():
        return f"No candidate passes {FDR:.0%} FDR."
    where = f", in {counted(int((passing > 0).sum()), 'set')}" if len(passing) > 1 else ""
    verb = "passes" if passing.sum() == 1 else "pass"
    return f"{counted(int(passing.sum()), 'candidate')} {verb} {FDR:.0%} FDR{where}."


def _on_one(row: pd.Series, random: str) -> Iterator[str]:
    count = int(row["genes"])
    if count == 1:
        yield "One gene is no list to judge: the candidates are the genes that lie most like it."
        return
    yours = f"your {count:,} genes" if count else "the genes with your highest values"
    if row["p_value"] > ALPHA:
        yield (
            f"The network has nothing to say about {yours}: they hang together no more tightly "
            f"than {random} do by chance (p = {row['p_value']:.2g}). Do not rely on the order of "
            "the candidates."
        )
    else:
        times = (
            f"{row['cohesion']:.3g} times as tightly as" if row.notna()["cohesion"] else "unlike"
        )
        yield (
            f"{yours.capitalize()} hang together in the network, {times} {random} "
            f"(p = {row['p_value']:.2g})."
        )
    if row.notna()["held_out_auroc"]:
        yield (
            f"Left out one at a time, {row['held_out_in_top']:.0%} of them come back among the "
            f"best {int(row['top']):,}, against {row['chance_in_top']:.0%} by chance (AUROC "
            f"{row['held_out_auroc']:.2f} against {row['chance_auroc']:.2f})."
        )


def _on_many(sets: pd.DataFrame, random: str) -> Iterator[str]:
    tested = sets[sets["genes"] != 1]
    loose = tested.index[tested["p_value"] > ALPHA]
    if len(loose):
        which = "any" if len(loose) == len(sets) else f"{len(loose):,}"
        yield (
            f"The network has nothing to say about {which} of the {len(sets):,} sets, whose genes "
            f"hang together no more tightly than {random}: {some_of(loose, limit=3)}."
        )
    if tight := len(tested) - len(loose):
        yield (
            f"{tight:,} of the {len(sets):,} sets {'hangs' if tight == 1 else 'hang'} together "
            f"more tightly than {random} (p ≤ {ALPHA}; by chance, one in {1 / ALPHA:.0f} would)."
        )
    if len(tested) < len(sets):
        yield f"A single gene is no list to judge, which leaves out {len(sets) - len(tested):,}."
    means = tested.mean()
    if means.notna()["held_out_auroc"]:
        yield (
            f"Left out one at a time, {means['held_out_in_top']:.0%} of a set's genes come back "
            f"among its best {int(tested['top'].max()):,}, against {means['chance_in_top']:.0%} by "
            f"chance (AUROC {means['held_out_auroc']:.2f} against {means['chance_auroc']:.2f})."
        )

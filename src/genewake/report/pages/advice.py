"""What the reports of a diagnosis and of an evaluation share: they end in the same advice."""

from genewake.core.results.verdict import percent
from genewake.report.drawing.bars import Bar, bars_scene
from genewake.report.page import Picture, Section, Statement

SHUFFLED_AUROC = 0.5
KEY = ("with this score", "by chance")


def advice_of(recommendation: str) -> Statement:
    """Split "Use this, because ..." so that its first part stands out."""
    what, because, why = recommendation.partition(", because")
    return Statement(f"{what},", f"{because.lstrip(', ')}{why}")


def headline_of(recommendation: str) -> str:
    """Return the advice without its reason."""
    return advice_of(recommendation).lead.removesuffix(",")


def closing(recommendation: str) -> Section:
    """Return the section that ends the findings."""
    return Section("What to use", [advice_of(recommendation)])


def outranked(areas: dict[str, float], genes: str) -> Picture:
    """Draw each score's AUROC as what it means."""
    bars = [Bar(name, area, SHUFFLED_AUROC) for name, area in areas.items()]
    caption = f"The share of the candidates that {genes} outrank, on average (the AUROC)."
    scene = bars_scene(bars, percent, key=KEY)
    return Picture("outranked", "How well each score finds them", caption, scene)

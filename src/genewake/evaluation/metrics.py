"""The ranking metrics, under the name by which users reach them."""

from genewake.stats.metrics import RankingMetrics, ranking_metrics

__all__ = ["RankingMetrics", "ranking_metrics"]

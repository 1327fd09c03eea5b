from .edges import edge_recovery as edge_recovery
from .metrics import RankingMetrics as RankingMetrics
from .metrics import ranking_metrics as ranking_metrics

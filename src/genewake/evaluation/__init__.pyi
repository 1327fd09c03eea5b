from .comparisons import paired_comparisons as paired_comparisons
from .edges import edge_recovery as edge_recovery
from .metrics import RankingMetrics as RankingMetrics
from .metrics import ranking_metrics as ranking_metrics
from .models import ExplanatoryModel as ExplanatoryModel
from .models import explanatory_model as explanatory_model

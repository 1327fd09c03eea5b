"""What each kind of result has to say, in order."""

from typing import Any

from genewake.core.diagnosis import Diagnosis
from genewake.core.evaluation import Evaluation
from genewake.core.findings.colocalization import Colocalization
from genewake.core.findings.enrichment import Enrichment
from genewake.core.findings.modules import Modules
from genewake.core.posterior import Posterior
from genewake.core.ranking import Ranking
from genewake.report.figures.kinds import require_result
from genewake.report.page import Page
from genewake.report.pages.diagnosis import diagnosis_page
from genewake.report.pages.evaluation import evaluation_page
from genewake.report.pages.findings import colocalization_page, enrichment_page, modules_page
from genewake.report.pages.posterior import posterior_page
from genewake.report.pages.ranking import ranking_page

_PAGES: dict[type, Any] = {
    Ranking: ranking_page,
    Enrichment: enrichment_page,
    Modules: modules_page,
    Colocalization: colocalization_page,
    Diagnosis: diagnosis_page,
    Evaluation: evaluation_page,
    Posterior: posterior_page,
}


def page_of(result: object) -> Page:
    """Lay out any result."""
    require_result(result, *_PAGES)
    return next(lay_out for kind, lay_out in _PAGES.items() if isinstance(result, kind))(result)

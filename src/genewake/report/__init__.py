"""Pages and figures, laid out from what results carry. Nothing here computes a statistic."""

import os
from typing import TYPE_CHECKING

from genewake.core.errors import InputError

if TYPE_CHECKING:
    from genewake.core.results.summary import Result


def report(
    result: "Result",
    path: str | os.PathLike[str] | None = None,
    *,
    figures: str | os.PathLike[str] | None = None,
) -> None:
    """Write a result as one HTML page that opens offline, or its figures as PDF and SVG, or both.

    The page leads with the finding and how sure it is. Any gene can be looked up in it, and its
    tables and figures can be downloaded. It ends with what was read, and a methods paragraph.
    The same result gives the same files, byte for byte.

    Parameters
    ----------
    result
        The result of any verb.
    path : path, optional
        The page to write.
    figures : path, optional
        A folder for the page's figures, with editable text. Of a ranking with many sets, the
        first twelve get their own figures; :mod:`genewake.plot` draws those of any set.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import genewake as gw
    >>> ranking = gw.rank([("A", "B"), ("B", "C"), ("C", "D")], ["A"], method="raw")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gw.report(ranking, page := pathlib.Path(folder, "report.html"))
    ...     "B, C and D are the best" in page.read_text(encoding="utf-8")
    True
    """
    # `import genewake` loads this module, and the command line must start without NumPy.
    from genewake.io import check_writable
    from genewake.report.html import write_page
    from genewake.report.pages import page_of

    if path is None and figures is None:
        msg = "Name the page to write, as in report(result, 'report.html'), or a folder of figures."
        raise InputError(msg)
    if path is not None:
        check_writable(path)
    page = page_of(result)
    if path is not None:
        write_page(page, path)
    if figures is not None:
        from genewake.report.export import write_figures

        write_figures(page, figures)

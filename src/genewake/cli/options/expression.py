"""The options that say how to read expression. Nothing heavy loads before use."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cyclopts import Group, Parameter

if TYPE_CHECKING:
    from genewake.core.expression import Expression

EXPRESSION = Group("Expression", sort_key=1)


@Parameter(name="*", group=EXPRESSION)
@dataclass(frozen=True, kw_only=True)
class ExpressionOptions:
    """How to read expression.

    Parameters
    ----------
    genes_in
        Where the genes are, if the file does not settle that.
    gene_column
        The column that names the genes, by heading or number; of an .h5ad file, a column of var.
    sheet
        The sheet, if the expression is in a workbook.
    layer
        Of an .h5ad file, a layer or raw. Of a table with values of several kinds, text such as
        FPKM that the wanted columns have in their names.
    mapping
        A table of the expression's identifiers and the symbols that the output should carry.
    """

    genes_in: Literal["rows", "columns"] | None = None
    gene_column: str | None = None
    sheet: str | None = None
    layer: str | None = None
    mapping: Path | None = None

    def read(self, path: Path, *, counts: bool | None = None) -> "Expression":
        """Return the checked expression of a file or a 10x folder."""
        from genewake.io.expression.conversion import as_expression

        return as_expression(path, counts=counts, **asdict(self))

"""A table of cells under a header, whatever it was stored in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import polars as pl

HEAD_ROWS = 60  # the header is looked for in these
Score = Callable[[Sequence[str]], int]  # how many of a row's cells are wanted headers; 0 if it cannot be the header
Plan = Callable[[pl.LazyFrame], pl.DataFrame]
_FIGURE = re.compile(r"[\d.,]+")


@dataclass(frozen=True, kw_only=True)
class Sheet:
    file: str
    name: str | None = None
    header: list[str]  # empty for a bare list, whose one column is column 0
    titles: list[str] = field(default_factory=list)  # the rows above the header
    rows: pl.LazyFrame  # columns are named by position: "0", "1", ...
    first_row: int = 1  # the number under which the user sees the first of `rows`
    typed: bool = False  # numbers were stored as numbers, so no language had a say in their decimal mark
    hidden: bool = False

    @property
    def label(self) -> str:
        return self.file if self.name is None else f"{self.file} (sheet {self.name})"

    def cells(self, positions: Sequence[int]) -> pl.DataFrame:
        return self.rows.select(map(str, sorted(set(positions)))).collect()

    def stream(self, plan: Plan) -> pl.DataFrame:
        """The result of `plan` on rows that may not fit in memory."""
        return plan(self.rows)


def find_header(rows: Sequence[Sequence[str]], score: Score) -> tuple[int, int]:
    """The score and position of the row that is most like a header. Failing one: 0, and the first of the widest."""
    best, widest, previous = (0, 0), 0, 0
    for position, row in enumerate(rows):
        filled = [cell for cell in row if cell.strip()]
        points = score(row)
        # `keyword` is also something that people search for. One known name counts only where a table starts.
        starts = len(filled) > widest or (previous == 0 and position <= 5)
        if points == 1 and (not starts or any(_FIGURE.fullmatch(cell) for cell in filled)):
            points = 0
        if points > best[0] or (best[0] == 0 and len(filled) > widest):
            best = points, position
        widest, previous = max(widest, len(filled)), len(filled)
    return best


def titles_of(rows: Sequence[Sequence[str]]) -> list[str]:
    return [title for row in rows if (title := " ".join(cell.strip() for cell in row if cell.strip()))]


def as_text(name: str, kind: pl.DataType) -> pl.Expr:
    """A column as text. An id that pandas turned into 12.0 is 12 again."""
    column = pl.col(name)
    if kind.is_float():
        whole = pl.when(column == column.round()).then(column).cast(pl.Int64, strict=False)
        return pl.coalesce(whole.cast(pl.String), column.fill_nan(None).cast(pl.String)).alias(name)
    return column if kind == pl.String else column.cast(pl.String)

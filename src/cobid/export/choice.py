"""Which rows of one table the user means to send."""

from collections.abc import Collection

import polars as pl

from cobid.core.errors import CobidError
from cobid.core.progress import note
from cobid.export.problems import BLOCK, fail

VERDICTS = ("block", "review", "watch")
# An `x` is neither: some tick with it, and some cross out.
YES = (
    r"^(?:y|yes|1|1\.0|true|ok|okay|accept|accepted|approved?|[✓✔✅☑].?"
    r"|ja|j|wahr|waar|oui|vrai|s[ií]|sim|vero|verdade[ri]+o)$"
)
NO = (
    r"^(?:n|no|0|0\.0|false|reject|rejected|declined?|not approved|skip|[✗✘❌].?"
    r"|nein|nee|falsch|onwaar|non|faux|não|falso)$"
)
_ACCEPT = ("accept", "accepted", "approve", "approved", "ok")


def with_accept(cells: pl.DataFrame, understood: Collection[str], label: str) -> pl.DataFrame:
    """A table with the reviewer's column as `accept`.

    Any other column of yes and no is refused, unless it is `understood`: its name may be Keep or Leave out.
    """
    if own := next((name for name in _ACCEPT if name in cells and cells[name].count()), None):
        cells = cells.with_columns(accept=own)
    # In a program's own table, true and false are data. In one of cobid's they are a spreadsheet's tick boxes.
    data = r"^\d" if "because" in cells else r"^(?:\d|true|false)"
    for column in cells.select(pl.exclude("accept", own or "accept", *understood)):
        said = column.str.to_lowercase().str.strip_chars_end(".!")
        marks = said.str.contains(f"{YES}|{NO}|^x$") & ~said.str.contains(data)
        if 2 * marks.sum() >= max(said.count(), 1) and not said.str.contains(YES).fill_null(False).all():
            raise CobidError(
                f"{label} has marks such as “{column.filter(marks)[0]}” under {column.name}, which is not read.",
                "To choose rows, write yes or no in one column named accept. Delete any other column of marks.",
            )
    return cells


def choose(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with `chosen`, `accepted` where they say yes, and `rejected` where they say no.

    Proposed negatives go out if proven or accepted. Keywords, advice and the user's `own` negatives all go out, unless
    the user has accepted only some. A plan keeps its negatives. A row that is hidden in its workbook must be accepted.
    """
    accept, verdict = pl.col("accept"), pl.col("verdict")
    yes, no = accept.str.contains(YES).fill_null(False), accept.str.contains(NO).fill_null(False)
    unclear = accept.is_not_null() & ~yes & ~no
    odd = BLOCK & accept.is_null() & ~verdict.is_in(VERDICTS).fill_null(True)
    advised = pl.col("by_action") & ~pl.col("plan") & verdict.is_null()
    on_its_own = BLOCK & ~pl.col("own") & ~advised
    among = pl.when(BLOCK | advised).then(yes.any()).otherwise((yes & ~BLOCK).any())
    usual = pl.when(on_its_own).then(verdict.eq_missing("block") | odd | pl.col("plan")).otherwise(~among)
    rows = rows.with_columns(accepted=yes, rejected=no, chosen=~no & (accept.is_not_null() | usual))
    rows = fail(rows, unclear, pl.format("accept says {}, which is ambiguous; write yes or no", accept))
    rows = fail(
        rows,
        accept.is_null() & ~on_its_own & unclear.any(),
        pl.format("a row's accept says {}, which may mean that only it is wanted", accept.filter(unclear).first()),
    )
    rows = fail(rows, odd, pl.format("its verdict is {}; to export it, put yes under accept", verdict))
    nouns = pl.col("action").replace_strict({"add": "keywords", "block": "negatives"}, default="changes")
    for noun, number in rows.filter(~pl.col("chosen")).group_by(nouns, maintain_order=True).len().iter_rows():
        note(f"Not accepted, and so not exported: {number:,} of the {noun}. Put yes under accept to export a row.")
    unseen = pl.col("hidden") & ~yes
    if number := rows.filter("chosen", unseen).height:
        note(f"Hidden in the workbook, and so not exported: {number:,} of the rows. Clear the filter to export them.")
    return rows.with_columns(chosen=pl.col("chosen") & ~unseen)

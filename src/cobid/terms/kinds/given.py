"""Where searches hold a name that cobid was given, also in another inflection, joined up or misspelt."""

from collections.abc import Sequence

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from cobid.terms.kinds.tokens import Tokens
from cobid.text import normalise, words
from cobid.text.mentions import mentions

_SHORTEST = 5  # letters in a name that may be misspelt or joined: a slip in a shorter one is mostly another word
_FOUND = {"row": pl.UInt32, "first": pl.UInt32, "last": pl.UInt32, "name": pl.String}


def held(tokens: Tokens, names: Sequence[str]) -> pl.DataFrame:
    """A row for each run of words that is one of `names`: `row, first, last` as in `Tokens.runs`, and the `name`."""
    names, language = sorted({normalise(name) for name in names if words(normalise(name))}), tokens.account.language
    if not names:
        return pl.DataFrame(schema=_FOUND)
    among = pl.Series(mentions(tokens.texts, names, language)).gather(tokens.table["row"])
    runs = tokens.runs(2 + max(len(words(name)) for name in names), among)
    runs = runs.with_columns(words=tokens.spelt(runs))
    spelt = runs["words"].unique()
    found = [
        runs.filter(pl.col("words").is_in(spelt.filter(mentions(spelt, [name], language)).implode())).with_columns(
            name=pl.lit(name)
        )
        for name in names
    ]
    length = pl.col("last") - pl.col("first")
    shortest = pl.concat(found).filter(length == length.min().over("row", "name"))
    alike = tokens.table.with_row_index("first").join(_alike(tokens, names), "word").with_columns(last="first")
    both = pl.concat(part.select(list(_FOUND)) for part in (shortest, alike))
    return both.unique(["row", "first", "name"], keep="first").sort("row", "first", "name")


def _alike(tokens: Tokens, names: Sequence[str]) -> pl.DataFrame:
    """The rare words that are one slip from a name, or that begin with it: `sunrn` and `sunrunsolar` for `sunrun`."""
    rare = tokens.vocabulary.filter(pl.col("in_dictionary") == 0, pl.col("frequency") < 3, ~pl.col("number"))["word"]
    found = [pl.DataFrame(schema={"word": pl.String, "name": pl.String})]
    for name in names:
        if len(joined := "".join(words(name))) >= _SHORTEST:
            slips = process.cdist([joined], rare.to_list(), scorer=OSA.distance, score_cutoff=1)[0]
            same_digits = rare.str.replace_all(r"\D", "") == "".join(filter(str.isdigit, joined))
            fits = (pl.Series(slips <= 1) & same_digits) | rare.str.starts_with(joined)
            found.append(rare.filter(fits).to_frame().with_columns(name=pl.lit(name)))
    return pl.concat(found)


def marked(tokens: Tokens, runs: pl.DataFrame) -> pl.Series:
    """Whether each row of `tokens.table` is in one of the runs."""
    inside = runs.select(pl.int_ranges("first", pl.col("last") + 1, dtype=pl.UInt32)).to_series().explode()
    return pl.int_range(tokens.table.height, dtype=pl.UInt32, eager=True).is_in(inside.implode())

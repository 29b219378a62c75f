"""What each search means to an account: its kind, the name that it holds, and whether the account wants it."""

from typing import Any

import polars as pl

from cobid.account.account import Account, per_account
from cobid.terms.kinds.judge import Judge
from cobid.terms.kinds.telling import Telling
from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.usage import Usage
from cobid.terms.kinds.wanted import Wishes

MEANINGS: dict[str, Any] = {
    **dict.fromkeys(["text", "kind", "name", "intent", "place"], pl.String),
    "served": pl.Boolean,
    "confidence": pl.Float64,  # of the kind
    "unwanted": pl.String,  # null, or why: rival, off topic, intent, place or profile
    "cause": pl.String,  # what a negative has to name: rival, off topic, intent, place, or words of the profile
    "telling": pl.String,  # the words by which a phrase negative should block it, if any are safe
    "kept": pl.Boolean,
    "because": pl.String,
}


@per_account
def meanings(account: Account) -> pl.DataFrame:
    """A row for each distinct search but the `seldom` ones, in order of text."""
    searched = _known(account).filter(_telling(account).wishes.judge.usage.texts["searched"])
    asins = account.terms.filter("asin")["query"].unique().sort()
    return searched.merge_sorted(meanings_of(account, asins), "text") if len(asins) else searched


def meanings_of(account: Account, texts: pl.Series) -> pl.DataFrame:
    """A row for each normalised text, in order. The account need not have seen it."""
    asked, known = texts.cast(pl.String).to_frame("text"), _known(account)
    new = asked.join(known, "text", "anti")["text"].drop_nulls().unique().sort()
    if len(new):
        known = pl.concat([known, _shaped(_telling(account).of(Tokens(account, new)))])
    return asked.join(known, "text", "left", maintain_order="left")


@per_account
def _telling(account: Account) -> Telling:
    return Telling(Wishes(Judge(Usage(account))))


@per_account
def _known(account: Account) -> pl.DataFrame:
    telling = _telling(account)
    return _shaped(telling.of(telling.wishes.judge.usage.tokens))


def _shaped(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(pl.col(name).cast(kind) for name, kind in MEANINGS.items())

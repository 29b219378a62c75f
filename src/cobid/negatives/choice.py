"""Which negatives to propose: all that something speaks for, less those that would only repeat another."""

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.negatives.allowed import allowed
from cobid.negatives.dear import dear
from cobid.negatives.evidence import Yardstick, evidence
from cobid.negatives.irrelevant import irrelevant
from cobid.negatives.proven import one_per_set_of_clicks, proven
from cobid.platforms.matching import blocked_in_scope
from cobid.reports.tables import IN_ACCOUNT

VERDICTS = ("block", "review", "watch")


def choose(terms: pl.DataFrame, yardstick: Yardstick) -> tuple[pl.DataFrame, float]:
    """The negatives, with the rows of `terms` that each `covers` and those that it `claims`; and the bar for `block`.

    `ground` says what speaks for one: `proof`, `meaning`, `forecast` or `spend`.
    """
    account = yardstick.account
    proofs, bar = proven(terms, yardstick)
    parts = [
        proofs.with_columns(verdict=pl.lit("block"), ground=pl.lit("proof")),
        irrelevant(account, terms).with_columns(ground=pl.lit("meaning")),
        dear(account, terms),
    ]
    found = allowed(account, pl.concat(parts, how="diagonal"))
    found = _with_covers(found.filter(pl.col("fit") | (pl.col("match_type") == "exact")), terms, yardstick)
    rivalling = (pl.col("ground") == "proof") & pl.col("fit")
    found = pl.concat([one_per_set_of_clicks(account, found.filter(rivalling)), found.filter(~rivalling)])
    return _claim(found, terms, bar), bar


def _with_covers(found: pl.DataFrame, terms: pl.DataFrame, yardstick: Yardstick) -> pl.DataFrame:
    """With what each negative would block, the evidence of those clicks, and whether its checks were `partial`."""
    account = yardstick.account
    pairs = blocked_in_scope(found, terms, account.platform)
    covered = terms["campaign", "weight", "exposure", "spent"][pairs["text_row"]].hstack(pairs)
    sums = pl.col("weight", "spent").sum().round(6)
    local = yardstick.with_surprise(covered.group_by("negative_row", "campaign").agg(sums, pl.sum("exposure")))
    unlisted = pl.col("campaign").is_in(list(account.without_keywords), nulls_equal=True) | account.negatives.is_empty()
    totals = local.group_by("negative_row").agg(sums, pl.sum("surprise"), partial=unlisted.any())
    row = pl.col("text_row")
    rows = covered.group_by("negative_row").agg(covers=row.sort(), clicked=row.filter(pl.col("weight") > 0).sort())
    found = found.with_row_index("negative_row").join(totals, "negative_row").join(rows, "negative_row")
    return found.with_columns(evidence=evidence()).drop("negative_row")


def _claim(found: pl.DataFrame, terms: pl.DataFrame, bar: float) -> pl.DataFrame:
    """Take the surest and costliest first. Each must earn its place on the searches that none before it blocks."""
    is_proof, is_exact = pl.col("ground") == "proof", pl.col("match_type") == "exact"
    found = found.sort(
        ~pl.col("fit"),
        pl.col("verdict").cast(pl.Enum(VERDICTS)),
        pl.col("ground").cast(pl.Enum(["meaning", "proof", "forecast", "spend"])),
        -pl.col("weight"),
        -pl.col("covers").list.len().cast(pl.Int64),
        ~is_exact,
        "negative",
        *IN_ACCOUNT,
    )
    facts = found.select(
        "covers",
        need=pl.when(is_proof).then(bar / pl.col("evidence") * pl.col("weight") - 1e-6).otherwise(0.0),
        waits=pl.col("partial") & ~is_exact,
        alone=is_proof & is_exact,
    )
    weights: Array = terms["weight"].to_numpy()
    claimed, stopped = np.zeros((2, terms.height), bool)
    claims: list[list[int] | None] = []
    for covers, need, waits, alone in facts.iter_rows():
        # A phrase that waits for the user must not hold back a search term that is proven on its own.
        left = [row for row in covers if not (stopped if alone else claimed)[row]]
        earned = bool(left) and weights[left].sum() >= need
        claims.append([row for row in left if not claimed[row]] if earned else None)
        claimed[covers] |= earned
        stopped[covers] |= earned and not waits
    return found.with_columns(claims=pl.Series(claims, dtype=pl.List(pl.UInt32))).drop_nulls("claims")

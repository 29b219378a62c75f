"""Which ad groups seem to be switched off, where the files give their searches by day and not their state."""

import polars as pl

from cobid.account.account import Account, per_account
from cobid.reports.tables import IN_ACCOUNT
from cobid.terms.forecast.volume import has_stopped

_QUIET_DAYS = 14


@per_account
def activity(account: Account) -> pl.DataFrame:
    """`campaign, ad_group`, whether it has `stopped` for too long for chance, and whether it is at least `quiet`.

    An ad group whose searches run to the end of a download may only be missing from the later ones, and is neither.
    """
    first, last = pl.min("start"), pl.max("end")
    rows = account.searches.group_by(IN_ACCOUNT).agg(
        pl.sum("clicks"), active=(last - first).dt.total_days() + 1, last=last
    )
    stated = account.states.drop_nulls(["ad_group", "state"])
    rows = rows.with_columns(idle=(pl.max("last") - pl.col("last")).dt.total_days())
    rows = rows.filter(~pl.col("last").is_in(account.downloads["end"].implode()))
    rows = rows.join(stated, IN_ACCOUNT, "anti", nulls_equal=True)
    stopped = has_stopped(pl.col("clicks"), pl.col("active"), pl.col("idle"))
    return rows.select(*IN_ACCOUNT, stopped=stopped, quiet=stopped | (pl.col("idle") >= _QUIET_DAYS))

"""The reports of `negatives`, for each account in turn."""

import polars as pl

from cobid.account.account import Account
from cobid.account.accounts import Accounts
from cobid.core.messages import Fix, count
from cobid.core.progress import note, task
from cobid.negatives import asins, structure, waste
from cobid.negatives.choice import VERDICTS
from cobid.negatives.irrelevant import spares_rivals
from cobid.options.negatives import NegativeOptions
from cobid.reports.tables import conform

_OWNER = dict.fromkeys(["currency", "platform", "advertiser"], pl.String)
_REPORTS = {
    "waste": (waste.waste, waste.COLUMNS),
    "conflicts": (structure.conflicts, structure.CONFLICTS),
    "overlap": (structure.overlap, structure.OVERLAP),
    "asins": (asins.asins, asins.COLUMNS),
}


def find_negatives(accounts: Accounts, options: NegativeOptions) -> pl.DataFrame:
    """The report that `options` names. Each platform, advertiser and currency is judged on its own."""
    report, columns = _REPORTS[options.report]
    everyone = list(accounts) if options.report == "conflicts" else accounts.paid()
    found = [pl.DataFrame(schema=columns | _OWNER)]
    with task("Finding negatives", len(everyone)) as advance:
        for account in everyone:
            owner = {name: pl.lit(getattr(account, name), pl.String) for name in _OWNER}
            rows = conform(report(account, options).with_columns(**owner), columns | _OWNER)
            found.append(rows)
            if options.report == "waste":
                _summarise(account, rows, options)
            advance(1)
    result = pl.concat(found)
    if options.report == "conflicts":  # the same in each of an advertiser's currencies
        result = result.drop("currency").unique(maintain_order=True)
    if result.is_empty():
        note(_why_empty(options.report, everyone))
    elif "verdict" in result:
        result = result.sort(pl.col("verdict").cast(pl.Enum(["target", *VERDICTS])), maintain_order=True)
    return result


def _summarise(account: Account, rows: pl.DataFrame, options: NegativeOptions) -> None:
    if rows.height:
        totals = []
        for verdict in VERDICTS:
            savings = rows.filter(pl.col("verdict") == verdict)["saving"]
            amount = f" ({account.money(float(savings.sum()))})" if savings.count() else ""
            totals.append(f"{len(savings):,} to {verdict}{amount}")
        account.note(f"{', '.join(totals)}.", Fix("To export a row that is not a block, put yes in its accept column."))
    if spares_rivals(account):
        account.note(
            "Searches for other firms may pay here, so most of their names are not proposed.",
            'To block them all, put block = ["rivals"] in the profile.',
        )
    waiting = rows.filter(verdict="block", match_type="phrase", checks="partial").height
    if waiting:
        account.note(f"As the checks were partial, accept is also needed for {count(waiting, 'phrase')} to block.")
    others = {
        "conflicts": (structure.conflicts(account, options)[:, :3].n_unique(), "live keyword", "blocked by negatives"),
        "overlap": (
            structure.contested(account).n_unique(["campaign", "query"]),
            "search term",
            "that ad groups compete for",
        ),
        "asins": (account.terms.filter("asin")["query"].n_unique(), "ASIN", "among the search terms"),
    }
    for name, (number, noun, what) in others.items():
        if number:
            account.note(f"Also found: {count(number, noun)} {what}.", Fix(f"See {{report:{name}}}."))


def _why_empty(report: str, everyone: list[Account]) -> str:
    if report == "conflicts":
        if any(account.negatives.height and account.live_keywords.height for account in everyone):
            return "No negative blocks a live keyword."
        return "This check needs both the keywords and the negatives. Add their downloads, or a bulk or Editor export."
    if not any(account.searches.height for account in everyone):
        return (
            "The input has no paid search terms. Download the search terms report, with clicks, cost and conversions."
        )
    return {
        "waste": "No negative to propose: no search that is safe to block is irrelevant or is shown to lose money.",
        "overlap": "No search term is in two ad groups of one campaign. The report needs both of those columns.",
        "asins": "No ASIN with a click is left to target or block. They come in Amazon's search term report.",
    }[report]

"""The sections on where the money went."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from cobid.account.account import Account, per_account
from cobid.account.figures import known_sum
from cobid.core.messages import count
from cobid.platforms.limits import is_asin
from cobid.report.downloads import reported
from cobid.report.drawing import Html, joined, tag
from cobid.report.layout import bar, explained, impersonal, money, number, percent, quoted, table
from cobid.terms.meanings import meanings

_FIGURES = ("volume", "clicks", "cost", "conversions", "value")
_KINDS = {
    "generic": "General, with no firm named",
    "brand": "For your own name",
    "rival": "For other firms and makers",
    "off topic": "Probably not what you offer",
    "product": "Ads on product pages",
}
_INTENTS = {
    "buying": "Buying, or no other aim shown",
    "research": "Reading up or comparing",
    "do-it-yourself": "Doing it themselves",
    "jobs": "Looking for work",
    "support": "Help with what they own",
    "free": "Wanting it for free",
}
_WHOLE = {"cost": "money", "clicks": "clicks", "volume": "ads shown"}
_ROWS, _SURE = 6, 0.85


@per_account
def _searches(account: Account) -> pl.DataFrame:
    """Amazon lists the product page on which an ad was shown as a search. That has no intent, and names no rival."""
    known = meanings(account).select("kind", "name", "intent", "confidence", query="text")
    rows = reported(account)[0].select("query", "campaign", *_FIGURES).join(known, "query", "left")
    rows = rows.with_columns(asin=is_asin(rows["query"], account.platform))
    return rows.with_columns(pl.when(~pl.col("asin")).then(pl.col("name", "intent"))).with_columns(
        kind=pl.when("asin").then(pl.lit("product")).otherwise("kind")
    )


def measure(account: Account) -> str:
    """The figure that shares are of: cost, where the reports have any."""
    return next((name for name in ("cost", "clicks") if account.searches[name].sum()), "volume")


def totals(account: Account) -> dict[str, float | None]:
    return _searches(account).select(map(known_sum, _FIGURES)).row(0, named=True)


def tracks_conversions(account: Account) -> bool:
    return bool(account.searches["conversions"].sum())


def outcome(account: Account, row: Mapping[str, Any]) -> str:
    """Such as "40 clicks for 50.00 USD, and 2 conversions worth 300 USD"."""
    told = count(row["clicks"], "click") + f" for {money(account, row['cost'])}" * bool(row["cost"])
    if not tracks_conversions(account):
        return told
    won = count(round(row["conversions"], 1), "conversion") if row["conversions"] else "no conversion"
    return f"{told}, and {won}" + f" worth {money(account, row['value'])}" * bool(row["value"])


def tiles(account: Account) -> Html:
    total = totals(account)
    cost, conversions, value = total["cost"], total["conversions"], total["value"]
    shown = [(money(account, cost), "spent")] if cost else []
    shown += [(number(total["clicks"]), "clicks on your ads")] if total["clicks"] is not None else []
    if conversions:
        shown.append((number(conversions), "conversions"))
        shown += [(money(account, cost / conversions), "for each conversion")] if cost else []
        shown += [(money(account, value), "in sales")] if value else []
    else:
        shown += [(number(total["volume"]), "times shown")] if total["volume"] else []
        shown += [(money(account, cost / total["clicks"]), "for each click")] if cost and total["clicks"] else []
    return tag("div", *(tag("div", tag("b", figure), tag("small", label)) for figure, label in shown), class_="tiles")


def in_short(account: Account) -> str | None:
    by = measure(account)
    shares = dict(_by(account, "kind").select("kind", "share").rows())
    aside = [
        (shares.get(kind, 0), words)
        for kind, words in (("rival", "seem to name other firms or makers"), ("off topic", "look off topic"))
    ]
    told = " and ".join(f"{percent(share)} went to searches that {words}" for share, words in aside if share >= 0.01)
    return f"Of the {_WHOLE[by]}, {told}." if told else None


def where_it_went(account: Account) -> Html:
    def with_example(names: dict[str, str]) -> Callable[[str, str | None], Html]:
        def label(key: str, example: str | None) -> Html:
            such_as = example and key != "product" and joined(["such as ", quoted(example)])
            return explained(names.get(key, key), such_as or None)

        return label

    parts = [
        tag("h2", "Where the money went" if measure(account) == "cost" else "What people searched for"),
        tag("h3", "By kind of search"),
        _breakdown(account, "kind", "Searches", with_example(_KINDS)),
    ]
    if _by(account, "intent").height:
        parts += [tag("h3", "By what people wanted"), _breakdown(account, "intent", "People", with_example(_INTENTS))]
    if (campaigns := _by(account, "campaign").height) > 1:
        heading = "By campaign" if campaigns <= _ROWS else f"The largest {_ROWS} of {campaigns:,} campaigns"
        parts += [tag("h3", heading), _breakdown(account, "campaign", "Campaign", lambda name, _: name)]
    return joined(parts)


def best_searches(account: Account) -> Html | None:
    rows = _by(account, "query").filter(pl.col("conversions") >= 1, ~pl.col("asin"))
    rows = impersonal(rows, "query").sort("conversions", descending=True, maintain_order=True).head(_ROWS)
    if rows.is_empty():
        return None
    cells = ([quoted(row["query"]), *_cells(account, row).values()] for row in rows.iter_rows(named=True))
    header = ["Search", *_cells(account, rows.row(0, named=True))]
    return joined([tag("h3", "The searches that brought the most"), table(header, cells, kind="figures")])


def rivals(account: Account) -> Html:
    return joined([tag("h2", "Rivals"), _searched_for(account), _in_the_auctions(account)])


def _in_the_auctions(account: Account) -> Html | None:
    """Shares of different campaigns cannot be added, so each rival has its highest."""
    shares = account.rivals.group_by("domain").agg(pl.max("impression_share")).drop_nulls()
    shares = shares.sort("impression_share", "domain", descending=[True, False]).head(_ROWS)
    if shares.is_empty():
        return None
    listed = table(
        ["Advertiser", "How often its ad was shown"], ([domain, bar(share)] for domain, share in shares.rows())
    )
    return joined([tag("h3", "Who else bids on your searches"), listed])


def _searched_for(account: Account) -> Html:
    rows = _searches(account).filter(kind="rival")
    named = _by(account, "name", rows)
    if named.is_empty():
        return tag("p", "We found no spending on searches that name another firm.")
    cost, conversions = rows.select(pl.sum("cost", "conversions")).row(0)
    told = f"{count(rows['query'].n_unique(), 'search term')} that showed your ads seem to name another firm or maker."
    if cost:
        won = f" and brought {count(round(conversions, 1), 'conversion')}" * tracks_conversions(account)
        told += f" They cost {money(account, cost)}{won}."
    listed = _breakdown(
        account, "name", "Name", lambda name, example: explained(name, example and quoted(example)), rows
    )
    return joined([tag("p", told + " Only the names that we are surest of are listed." * bool(listed)), listed])


def _by(account: Account, key: str, rows: pl.DataFrame | None = None) -> pl.DataFrame:
    """Totals for each value of `key` that has a `share` of these rows, the largest first."""
    by = measure(account)
    rows = (_searches(account) if rows is None else rows).drop_nulls(key)
    found = rows.group_by(key).agg(*map(known_sum, _FIGURES), pl.any("asin")).filter(pl.col(by) > 0)
    return found.with_columns(share=pl.col(by) / pl.sum(by)).sort(by, key, descending=[True, False])


def _breakdown(
    account: Account, key: str, title: str, label: Callable[[str, str | None], str], rows: pl.DataFrame | None = None
) -> Html:
    """`label` words a row from its key and its largest search."""
    by, rows = measure(account), _searches(account) if rows is None else rows
    shown = _by(account, key, rows)
    if key in ("kind", "name"):  # a doubtful search counts in the totals, but is no example and names no rival
        sure = pl.col("confidence") >= _SURE
        shown = shown.join(rows.filter(sure | (key == "kind")), key, "semi", maintain_order="left")
        rows = rows.filter(sure)
    shown = (impersonal(shown, key) if key == "name" else shown).head(_ROWS)
    largest = rows.join(shown, key, "semi").group_by(key, "query").agg(pl.sum(by)).sort(by, "query", descending=True)
    largest = impersonal(largest.group_by(key, maintain_order=True).head(5), "query")
    examples = dict(largest.unique(key, keep="first").select(key, "query").rows())
    lines = [
        [label(row[key], examples.get(row[key])), bar(row["share"]), *_cells(account, row).values()]
        for row in shown.iter_rows(named=True)
    ]
    return table([title, "Share", *_cells(account, totals(account))], lines, kind="figures") if lines else Html()


def _cells(account: Account, row: dict[str, float | None]) -> dict[str, str]:
    cost, conversions, priced = row["cost"], row["conversions"], measure(account) == "cost"
    cells = {"Spent": money(account, cost)} if priced else {"Times shown": number(row["volume"])}
    cells["Clicks"] = number(row["clicks"])
    if tracks_conversions(account):
        cells["Conversions"] = number(conversions)
        if priced:
            cells["Cost per conversion"] = money(
                account, cost / conversions if cost and conversions and conversions >= 1 else None
            )
    return cells

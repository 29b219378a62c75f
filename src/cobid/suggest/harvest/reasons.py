"""Why a search should become a keyword, and why in that ad group."""

from typing import Any

import polars as pl

from cobid.account.account import Account
from cobid.core.messages import count
from cobid.suggest.reasons import conversions_from


def reasons(account: Account, rows: pl.DataFrame) -> pl.Series:
    told = [f"{_evidence(account, row)}; {_place(account, row)}" for row in rows.iter_rows(named=True)]
    return pl.Series(told, dtype=pl.String)


def results(account: Account, row: dict[str, Any]) -> str:
    """What a row's conversions came from and cost."""
    said, cost = conversions_from(row["conversions"], row["clicks"] or 0), row["cost"]
    if cost and row["value"] and (roas := account.target_roas):
        return (
            f"{said}, with {_return(account, row['value'] / cost)} against a target of {_return(account, roas, False)}"
        )
    if cost and account.target_cpa:
        return (
            f"{said}, at {account.money(cost / row['conversions'])} each against a target of {account.target_cpa:,.2f}"
        )
    return said


def target_of(account: Account) -> str:
    roas = account.target_roas
    return _return(account, roas) if roas else f"{account.money(account.target_cpa or 0)} a conversion"


def _return(account: Account, roas: float, named: bool = True) -> str:
    """Amazon's sellers know the return as cost over sales, and others as sales over cost."""
    if account.rules.targets_products:
        return "an ACoS of " * named + f"{1 / roas:.1%}"
    return "a ROAS of " * named + f"{roas:,.1f}"


def _evidence(account: Account, row: dict[str, Any]) -> str:
    if row["conversions"]:
        return results(account, row)
    clicks = row["clicks"]
    demand = count(clicks, "click") if clicks else count(row["impressions"] or 0, "impression")
    if row["conversions_anywhere"]:
        return f"{demand} here, and {count(row['conversions_anywhere'], 'conversion')} elsewhere in the account"
    return demand if row["worth"] is None else f"{demand} and no conversion yet, but it is forecast to pay"


def _place(account: Account, row: dict[str, Any]) -> str:
    source = f"“{row['source_ad_group'] or row['source_campaign']}”"
    if row["group"] == row["source"]:
        return "searched for in this ad group"
    if row["kind"] == "rival":
        return f"it names a rival, {row['name']}, so it leaves {source} for an ad of its own"
    if not account.rules.targets_products:
        if row["new_ad_group"]:
            return f"found by {source}, and no ad group suits it"
        return f"found by {source}, but its words suit this ad group" + " better" * bool(row["source_takes"])
    if row["new_ad_group"] and row["mixed"]:
        return f"sold through {source}, which has several products, so keep only the right one in its new ad group"
    if row["mixed"] and not row["sure"]:
        return f"sold through {source}, which has several products, and its words suit this ad group's"
    if row["new_ad_group"]:
        return f"sold through {source}, so it goes to a new ad group that advertises what that one does"
    known = "advertises the same product" if row["sure"] else "has much the same searches, so likely the same product"
    return f"sold through {source}, which {known}"

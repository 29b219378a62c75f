"""Negatives take effect at once. These checks keep out any that may block what the account wants."""

from dataclasses import replace

import polars as pl

from cobid.account.account import Account
from cobid.account.accounts import Accounts
from cobid.account.safety import Safety
from cobid.core.messages import Fix, count
from cobid.core.progress import note
from cobid.export.moves import MOVING
from cobid.export.problems import ADD, BLOCK, CHECKED_FOR, FINE, fail, fail_at, passing
from cobid.export.seal import PARTIAL
from cobid.platforms.matching import blocked_in_scope
from cobid.platforms.records import PLATFORMS
from cobid.platforms.widest import Guarded, name_key


def harmless(rows: pl.DataFrame, account: Account, accounts: Accounts) -> pl.DataFrame:
    """A negative from one of cobid's tables needs an unbroken seal, or the search terms of its campaign.

    The rows gain `searches_known` and `keywords_known`: what the downloads had to check them against.
    """
    rows = rows.with_columns(searches_known=False, keywords_known=False)
    for one in _to_check_against(account, accounts, rows.filter(FINE, BLOCK).height):
        for where, moving in ((~MOVING, False), (MOVING, True)):
            these = passing(rows, BLOCK, where)
            if these.height:
                rows = fail_at(rows, these["index"], "it would block the " + Safety(one).harm(these, moving=moving))
        rows = rows.with_columns(
            searches_known=pl.col("searches_known") | _covers(one.related),
            keywords_known=pl.col("keywords_known") | _covers(one.biddable) | _covers(_keywordless(one)),
        )
    unchecked = ((BLOCK & pl.col("result")) | MOVING) & ~pl.col("sealed") & ~pl.col("searches_known")
    unchecked &= ~pl.col("new_campaign") & ~(ADD & pl.col("new_ad_group") & pl.col("searches_known").any())
    fix = Fix("give its campaign's search terms and keywords with {account}", "give cobid its campaign's search terms")
    for name, rules in PLATFORMS.items():
        elsewhere = pl.col("seal").str.starts_with(name) & (name != account.platform)
        rows = fail(rows, unchecked & elsewhere, f"{CHECKED_FOR}{rules.title}, which matches differently:", fix)
    rows = fail(rows, unchecked & pl.col("seal").is_null(), "it has no seal to show that it was checked:", fix)
    rows = fail(rows, unchecked, "it was edited after it was checked:", fix)
    partial = pl.col("checks").eq_missing("partial") & ~(pl.col("keywords_known") & pl.col("searches_known"))
    return fail(
        rows,
        BLOCK & partial & (pl.col("match_type") != "exact") & ~pl.col("accepted"),
        "its checks were partial:",
        Fix("give the search terms and keywords with {account}, or put yes under accept for each row that you want"),
    )


def _to_check_against(account: Account, accounts: Accounts, negatives: int) -> list[Account]:
    """Where the downloads are all another platform's, the rows are being copied, and those stand in under its rules."""
    if not negatives or account.related.height or account.keywords.height:
        return [account]
    platforms = sorted({one.platform for one in accounts if one.platform} - {account.platform})
    if platforms:
        title = account.rules.title
        note(f"No download is from {title}, so the negatives were checked only against the other platform's account.")
    others = (accounts.reached_by(platform, account.advertiser) for platform in platforms)
    return [account, *(replace(one, platform=account.platform) for one in others)]


def _keywordless(account: Account) -> pl.DataFrame:
    """The searches of the campaigns that can have no keywords, such as Performance Max."""
    return account.searches.drop_nulls("campaign").filter(pl.col("automatic").all().over("campaign"))


def _covers(table: pl.DataFrame) -> pl.Expr:
    """Whether the table has rows that are, or may be, of each row's campaign."""
    campaigns = table.select(name_key(pl.col("campaign").unique())).to_series()
    return name_key(pl.col("campaign")).is_in(campaigns.implode()).fill_null(False) | campaigns.has_nulls()


def without_conflicts(rows: pl.DataFrame, account: Account) -> pl.DataFrame:
    """No new negative may block a new keyword.

    Where one surely does, the negative stays, as evidence or the user chose it, unless the keyword is a plan's or only
    the keyword was accepted. Where it only may, the keyword stays.
    """
    rows = _negatives_yield(rows, account, ~pl.col("accepted"), pl.col("accepted") | pl.col("plan"))
    negatives, keywords = passing(rows, BLOCK), passing(rows, ADD)
    these, those = (side.with_columns(name_key(pl.col("campaign", "ad_group"))) for side in (negatives, keywords))
    pairs = blocked_in_scope(these, those, account.platform)
    causes = "it conflicts with the new negative " + negatives["text"][pairs["negative_row"]]
    return _negatives_yield(fail_at(rows, keywords["index"][pairs["text_row"]], causes), account, BLOCK, ADD)


def _negatives_yield(rows: pl.DataFrame, account: Account, these: pl.Expr, to_those: pl.Expr) -> pl.DataFrame:
    negatives, keywords = passing(rows, BLOCK, these), passing(rows, ADD, to_those)
    if negatives.is_empty() or keywords.is_empty():
        return rows
    pairs = Guarded(keywords, account.platform, account.language).reached_by(negatives)
    causes = "it would block the new keyword " + keywords["text"][pairs["text_row"]]
    return fail_at(rows, negatives["index"][pairs["negative_row"]], causes)


def note_unchecked(rows: pl.DataFrame, account: Account) -> None:
    """Say which checks could not run for the rows that go out, so that silence means that all did."""
    sealed = pl.col("sealed")
    counted = any(account.related[name].count() for name in ("conversions", "value")) or account.related.is_empty()
    no_searches = ~sealed & ~(pl.col("searches_known") & counted)
    no_keywords = ~pl.col("keywords_known") & (~sealed | pl.col("seal").str.contains(PARTIAL))
    rows, keywords = (
        rows.filter(FINE, ~pl.col("new_campaign"), ~pl.col("new_ad_group")),
        account.rules.keywords_download,
    )
    for where, noun, doubt, wanted in (
        (BLOCK & no_searches, "negative", "blocks a search that converted", "the search terms with their conversions"),
        (BLOCK & no_keywords, "negative", "blocks a keyword that no search term shows", keywords),
        (ADD & no_keywords, "keyword", "exists already, and would be paused or get a new bid", keywords),
    ):
        if number := rows.filter(where).height:
            fix = Fix(f"Give {wanted} with {{account}}.")
            account.note(f"Not checked for {count(number, noun)}: whether one {doubt}.", fix)

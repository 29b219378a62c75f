"""Each search term's fate: the keyword that it becomes, or why it becomes none."""

import polars as pl

from cobid.account.account import Account, per_account
from cobid.account.places import SCOPE
from cobid.account.safety import Safety
from cobid.negatives.waste import proposed_negatives
from cobid.platforms.limits import is_asin, unfit
from cobid.platforms.matching import blocked
from cobid.reports.tables import IN_ACCOUNT
from cobid.suggest.harvest.bids import BID, gain_at, within_limits
from cobid.suggest.harvest.reasons import reasons
from cobid.suggest.harvest.routing import routed
from cobid.suggest.harvest.themes import groups_of, numbered, same_products
from cobid.terms.coverage import coverage
from cobid.terms.forecast import forecasts, pooled
from cobid.terms.forecast.history import FIGURES, TERM
from cobid.terms.forecast.losses import overspent
from cobid.terms.forecast.worth import FORECASTS, PAYS
from cobid.terms.meanings import meanings
from cobid.text import variant_families, variant_keys, with_variant_keys

# The clicks in one campaign that a search needs if it has not converted. Where others do convert, it needs more.
_LEAST_CLICKS, _LEAST_CLICKS_TRACKED = 3, 8
_LEAST_IMPRESSIONS = 30  # under which a search that was clicked once will seldom come again
WAITS = "it waits until a download shows a running ad group for it in"
_MANY_SEARCHES = 200
_UNPROVEN, _NEEDS_TWO = pl.col("unproven"), "and needs two conversions to prove itself"
_LEAST_FIT, _LEAST_COVERAGE = 0.3, 0.55
_CLICKS, _CONVERSIONS = pl.col("clicks").fill_null(0), pl.col("conversions").fill_null(0)
_CONVERTED, _OPEN = _CONVERSIONS > 0, pl.col("why_not").is_null()
_MAY_PAY = PAYS.fill_null(True)
_BEST_FIRST = [-_CONVERSIONS, -_CLICKS, -pl.col("impressions").fill_null(0), "text", "source"]
_UNWANTED = {
    "off topic": "it is off topic",
    "rival": "it names a rival",
    "intent": "this account does not buy searches of its intent",
    "place": "it names a place outside the served area",
    "profile": "the profile leaves it out",
}


def _unless(rows: pl.DataFrame, fault: pl.Expr | pl.Series, why: str | pl.Expr) -> pl.DataFrame:
    """Give each row that has the fault, and had none before, its reason."""
    return rows.with_columns(
        pl.col("why_not").fill_null(pl.when(fault).then(pl.lit(why) if isinstance(why, str) else why))
    )


def harvest(account: Account) -> pl.DataFrame:
    """A row for each keyword to add, with its place, `match_type`, `bid`, `gain`, `because` and figures."""
    rows = _decided(account)[0]
    wasted = blocked(proposed_negatives(account), rows["text"], account.platform)["text_row"]
    return rows.filter(_CONVERTED | ~pl.int_range(pl.len()).is_in(wasted.implode()))


def waiting_campaigns(account: Account) -> list[str]:
    """The campaigns that cobid proposed, and that more keywords would go to if they were running."""
    return fates(account)["fate"].str.extract(f"{WAITS} “(.*)”").drop_nulls().unique().sort().to_list()


def losers(account: Account) -> pl.Series:
    """The searches that are a winner nowhere, and are waste somewhere or have converted and missed the target."""
    verdicts = {name: (pl.col("verdict") == name).any().over("text") for name in ("waste", "winner")}
    rows = forecasts(account).filter(pl.col("cost") > 0).with_columns(**verdicts)
    found = pooled(account, rows.filter(~pl.col("winner")), ["text"], pl.first("waste"))
    return found.filter(pl.col("waste") | (_CONVERTED & ~account.meets_target))["text"]


def fates(account: Account) -> pl.DataFrame:
    """`campaign, ad_group, text, fate` for each search term that converted or was considered."""
    return _decided(account)[1]


@per_account
def _decided(account: Account) -> tuple[pl.DataFrame, pl.DataFrame]:
    terms = _considered(account)
    placed = routed(account, terms.filter(_OPEN))
    # Where ad groups advertise products, each is on its own. Elsewhere a campaign has a keyword once.
    scope = pl.struct(IN_ACCOUNT) if account.rules.targets_products else pl.struct(SCOPE)
    placed = placed.sort(_BEST_FIRST).with_columns(key=pl.struct(scope, "text", "placed").rank("dense"))
    # One row for each search and destination: the best source's, with the figures of all its sources.
    best = pl.exclude(*FIGURES, *FORECASTS, "monthly_clicks", "key", "verdict", "weight").first()
    rows = _checked(account, pooled(account, placed, ["key"], best))
    rows = _once_each(account, rows.sort(_BEST_FIRST))

    place = pl.concat_str(IN_ACCOUNT, separator=" > ", ignore_nulls=True)
    advice = rows.select(
        "key", advice=pl.coalesce("not added: " + pl.col("why_not"), "add it to " + place, pl.lit("add it"))
    )
    sources = {"source_campaign": "campaign", "source_ad_group": "ad_group"}
    told = placed.join(advice, "key").select(*sources, "text", "advice").rename(sources)
    refused = terms.filter(~_OPEN).select(*IN_ACCOUNT, "text", advice="not added: " + pl.col("why_not"))
    return _finished(account, rows.filter(_OPEN)), pl.concat([told, refused]).rename({"advice": "fate"})


def _considered(account: Account) -> pl.DataFrame:
    """Searches with evidence: a conversion anywhere, or some clicks in one campaign. `why_not` rules some out."""
    rows = forecasts(account)
    large = rows["text"].n_unique() >= _MANY_SEARCHES
    evident = _CONVERTED.any().over("text") | (_CLICKS.sum().over("campaign", "text") >= _LEAST_CLICKS)
    rows = rows.with_columns(evident=evident).filter(pl.col("evident").any().over("text"))
    converting_clicks = pl.min_horizontal(_CONVERSIONS, _CLICKS.clip(1)).sum()
    overall = pooled(account, rows, ["text"], (converting_clicks >= 2).alias("proven"))
    # One conversion in a large account is too little for the forecast to excuse a missed target.
    loses = ~account.meets_target & (~_MAY_PAY | (~pl.col("proven") & large))
    overall = overall.select("text", "proven", conversions_anywhere=_CONVERSIONS, loses=loses)
    rows = rows.filter("evident").join(overall, "text", maintain_order="left")
    meant = meanings(account).select("text", "kind", "name", "intent", "place", "unwanted", "confidence")
    rows = numbered(account, rows.join(meant, "text", maintain_order="left"), "source")
    # One conversion can be chance, or the sale of another product after the click. A small account has few such
    # searches, and its owner can read them all.
    rows = rows.with_columns(why_not=pl.lit(None, pl.String), large=large, unproven=~pl.col("proven") & large)
    rows = _unless(rows, is_asin(rows["text"], account.platform), "it is an ASIN, which the report of ASINs deals with")
    rows = _unless(rows, unfit(rows["text"], account.platform), f"{account.rules.title} would refuse it as a keyword")
    rows = _unless(rows, pl.col("unwanted").is_not_null(), pl.col("unwanted").replace(_UNWANTED))
    rows = _unless(rows, (pl.col("kind") == "off topic") & ~pl.col("proven"), _UNWANTED["off topic"])
    guessed_rival = (pl.col("kind") == "rival") & (pl.col("confidence") < 1)
    rows = _unless(rows, _UNPROVEN & guessed_rival, f"it may name a rival, {_NEEDS_TWO}")
    near = rows.select(TERM).join(coverage(account), TERM, "left", nulls_equal=True, maintain_order="left")
    one_word = ~rows["text"].str.contains(" ", literal=True)
    unlike = (near["unsold_word"] | one_word) & (near["coverage"] < _LEAST_COVERAGE)
    return _unless(rows, _UNPROVEN & unlike, f"it is unlike what its ad group sells, {_NEEDS_TWO}")


def _checked(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    held = _held(account, rows)
    rows = _unless(rows, held.is_not_null(), pl.format("the account has the keyword “{}”", held))
    rows = _unless(rows, pl.col("waits"), pl.format(f"{WAITS} “{{}}”", "campaign"))
    nowhere, unplaced = "and it suits no ad group that runs", ~pl.col("placed")
    rows = _unless(rows, unplaced & pl.col("source_stopped"), f"its ad group has stopped getting searches, {nowhere}")
    rows = _unless(rows, unplaced, f"its campaign is stopped, {nowhere}")
    blocking = account.blocking(rows)
    rows = _unless(rows, blocking.is_not_null(), pl.format("the negative “{}” blocks it", blocking))
    excluded = account.searches.filter(status="excluded").select(pl.struct("campaign", text="query")).to_series()
    rows = _unless(rows, pl.struct("campaign", "text").is_in(excluded.implode()), "it is marked Excluded")

    rows = _unless(
        rows,
        _CONVERTED & ~account.meets_target,
        pl.format("it costs more than the target, with {} clicks at its source and destination", _CLICKS.cast(int)),
    )
    outweighed = pl.col("loses") & ((_CONVERSIONS < 2) | (pl.col("conversions_anywhere") >= 2 * _CONVERSIONS))
    rows = _unless(rows, _CONVERTED & outweighed, "over all campaigns it costs more than the target")
    doubtful = pl.col("large") & overspent(account, pl.col("cpc"), pl.col("conversion_rate"), pl.col("worth"))
    rows = _unless(rows, _CONVERTED & doubtful, "it has paid so far, but is forecast to cost far more than it brings")
    rows = _unless(rows, _CONVERTED & _UNPROVEN & ~_MAY_PAY, f"it is not forecast to pay, {_NEEDS_TWO}")
    rare = (_CLICKS <= 1) & (pl.col("impressions").fill_null(0) < _LEAST_IMPRESSIONS)
    stranded = pl.lit(groups_of(account)["state"]).gather("source") != "enabled"  # no ad would show for it any more
    rows = _unless(rows, _CONVERTED & _UNPROVEN & rare & ~stranded, "it is too rare to need a keyword of its own")
    rows = _unless(rows, ~_CONVERTED & ~_MAY_PAY, "it is not forecast to pay")
    # A search that has not converted here must make its case by relevance and demand.
    won_elsewhere = pl.col("proven") & (not account.rules.targets_products)
    least = _LEAST_CLICKS_TRACKED if account.converted.height else _LEAST_CLICKS
    rows = _unless(rows, ~_CONVERTED & _CLICKS.lt(least) & ~won_elsewhere, "it has too few clicks here")
    served = (pl.col("group") == pl.col("source")) & _UNPROVEN & bool(account.converted.height)
    rows = _unless(rows, ~_CONVERTED & served, "it has not converted, and its ad group already gets it")
    plain = pl.col("kind").is_in(["generic", "brand"]) & (pl.col("intent") == "buying")
    fits = (pl.col("fit") >= _LEAST_FIT).fill_null(False) & pl.col("source_takes")
    sure = plain & (fits | pl.lit(account.converted.is_empty()) & pl.col("new_ad_group"))
    return _unless(rows, ~_CONVERTED & ~sure, "it has not converted, and is not close enough to an ad group's theme")


def _held(account: Account, rows: pl.DataFrame) -> pl.Series:
    """For each row, a keyword that already serves its search or a close variant of it, or null."""
    places = groups_of(account).select("group", "takes_keywords")
    # What an exact keyword has triggered is its close variant, except where the platform also matches by meaning.
    exact = account.searches.filter(not account.rules.reports_how_queries_matched, match_type="exact").drop_nulls(
        "keyword"
    )
    facts = *IN_ACCOUNT, "match_type", "keyword", "text"
    serving = account.all_keywords.with_columns(keyword="text"), exact.with_columns(text="query")
    keywords = numbered(account, pl.concat(rows.select(facts) for rows in serving).unique()).join(
        places, "group", "left"
    )
    keywords = keywords.select("match_type", "takes_keywords", "keyword", "text", holder="group", at=pl.struct(SCOPE))
    asking = rows.select("text", "source", "source_takes", "group", to=pl.struct(SCOPE)).with_row_index("row")
    pairs = with_variant_keys(asking, "text", account.language).join(
        with_variant_keys(keywords, "text", account.language), "variant"
    )
    runs, holder = pl.col("takes_keywords").fill_null(True), pl.col("holder")
    # A keywords report without a Campaign column leaves it open where its keywords are.
    here = (pl.col("at") == pl.col("to")) | pl.col("at").struct.field("campaign").is_null()
    if account.rules.targets_products:
        alike = same_products(account).select("source", holder="group", alike=True).unique()
        pairs = pairs.join(alike, ["source", "holder"], "left")
        serves = here & (holder.is_null() | (holder == pl.col("group"))) | runs & (holder == pl.col("source"))
        known = pl.col("source").is_in(same_products(account).filter("sure")["source"].implode())
        serves |= runs & (pl.col("alike") | ~known | holder.is_null()) & pl.col("match_type").eq_missing("exact")
    else:
        serves = here | runs & (~pl.col("source_takes") | (holder == pl.col("source")))
    first = pairs.filter(serves).group_by("row").agg(pl.min("keyword"))
    return asking.join(first, "row", "left", maintain_order="left")["keyword"]


def _once_each(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """Of close variants the best is kept: once in a campaign, or on Amazon once for each product that is known."""
    rows = rows.with_columns(family=variant_families(variant_keys(rows["text"], account.language)))
    scope = pl.struct(SCOPE)
    if account.rules.targets_products:
        product = same_products(account).filter("sure").group_by("source").agg(product=pl.min("group"))
        rows, scope = rows.join(product, "source", "left", maintain_order="left"), pl.col("product")
    together = [scope, "family", _OPEN]
    place = pl.concat_str(IN_ACCOUNT, separator=" > ", ignore_nulls=True)
    listed = pl.concat_str(pl.format("“{}” is listed", "text"), " for " + place, ignore_nulls=True)
    return _unless(rows, pl.int_range(pl.len()).over(together) > 0, listed.first().over(together))


def _finished(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    leaves = pl.col("group").ne_missing(pl.col("source"))
    campaigns = pl.concat([account.groups["campaign"], account.memory.keywords["campaign"]])
    source_state = pl.lit(groups_of(account)["state"]).gather("source")
    rows = rows.with_columns(
        match_type=pl.when(_deserves_phrase(account, rows)).then(pl.lit("phrase")).otherwise(pl.lit("exact")),
        bid=within_limits(account, BID),
        gain=gain_at(BID).clip(0),
        new_campaign=pl.col("new_ad_group") & ~pl.col("campaign").is_in(campaigns.implode()).fill_null(False),
    )
    # A new campaign starts paused, so the search must go on showing at its source.
    running = pl.col("campaign").is_in(account.groups.filter(state="enabled")["campaign"].implode()).fill_null(False)
    move = leaves & _CONVERTED & (source_state == "enabled") & running & account.rules.targets_products
    if rows.select(move.any()).item():
        at_source = rows.select(campaign="source_campaign", ad_group="source_ad_group", negative="text")
        move &= pl.lit(Safety(account).harm(at_source.with_columns(match_type=pl.lit("exact")), moving=True).is_null())
    rows = rows.with_columns(move=move)
    rows = rows.with_columns(because=reasons(account, rows))
    places = [*IN_ACCOUNT, "new_ad_group", "new_campaign", "source_campaign", "source_ad_group", "move"]
    facts = ["text", "kind", "match_type", "bid", "gain", "because", "conversions_anywhere"]
    return rows.select(*places, *facts, *FIGURES)


def _deserves_phrase(account: Account, rows: pl.DataFrame) -> pl.Series:
    """Whether each text is in two longer searches of its campaign that converted, and all such meet the target."""
    found = pl.repeat(False, rows.height, eager=True)
    if "phrase" not in account.rules.match_types or account.rules.targets_products or not account.target_cpa:
        return found
    searches = forecasts(account).filter((pl.col("cost") > 0) | _CONVERTED).select("campaign", "text", *FIGURES)
    pairs = blocked(rows.select(negative="text", match_type=pl.lit("phrase")), searches["text"], None)
    longer = searches[pairs["text_row"]].with_columns(row=pairs["negative_row"])
    own = rows.select(own_campaign="campaign", own="text")[pairs["negative_row"]]
    longer = longer.hstack(own).filter(
        pl.col("campaign").eq_missing(pl.col("own_campaign")),
        pl.col("text") != pl.col("own"),
        pl.col("own").str.contains(" ", literal=True),
    )
    enough = pl.col("text").filter(_CONVERTED).n_unique() >= 2
    deserving = longer.group_by("row").agg(ok=enough & (pl.sum("cost") <= account.target_cpa * _CONVERSIONS.sum()))
    return found.scatter(deserving.filter("ok")["row"], True)

"""The advertiser's own brand, where the account gives it away."""

import polars as pl

from cobid.terms.kinds.given import held
from cobid.terms.kinds.usage import Usage
from cobid.terms.kinds.words import ORDINARY

_BRAND = r"(?i)(^|[\W_])(brand|branded|branding|marke|marca|marque|merk)($|[\W_])"
_NOT_OWN = (
    r"(?i)(non|no|not|un|sin|sem|hors|ohne)[\W_]?(brand|mar[kcq]|merk)|compet|concor|concur|konkur|wettbew|rival|other"
)
_FEWEST = 3  # different searches
_SURE = 3  # standard deviations above what the account's rate would give


def own_names(usage: Usage) -> dict[str, str]:
    """Each of the advertiser's own names, with the reason to think so."""
    given = dict.fromkeys(usage.account.profile.brand, "your brand")
    found = given or _from_campaigns(usage) or _from_figures(usage)
    return _product_lines(usage, found) | found


def _words(usage: Usage) -> pl.DataFrame:
    """Each stem with its sums, and with the facts of its commonest spelling."""
    tokens = usage.tokens
    used = tokens.vocabulary.drop("vector").with_columns(typed=tokens.uses)
    spelt = used.sort("typed", "word", descending=[True, False]).unique("stem", keep="first").join(usage.stems, "stem")
    plain = pl.any_horizontal("number", "filler", "legal", "town") | (pl.col("in_place") > pl.col("uses") / 2)
    return spelt.filter(~plain).sort("stem")


def _from_campaigns(usage: Usage) -> dict[str, str]:
    """The word that most searches of a campaign or ad group called Brand hold, and few others do."""
    place = pl.concat_str("campaign", "ad_group", separator=" ", ignore_nulls=True)
    searches = usage.account.searches
    places = (
        searches.select("campaign", "ad_group")
        .unique()
        .filter(place.str.contains(_BRAND), ~place.str.contains(_NOT_OWN))
    )
    inside = searches.join(places, ["campaign", "ad_group"], "semi", nulls_equal=True)["query"]
    flags = usage.texts.select("searched", inside=pl.col("text").is_in(inside.implode()))
    within, beyond = flags.filter("inside").height, flags.filter("searched", ~pl.col("inside")).height
    if not within or not beyond:
        return {}
    table = usage.tokens.table
    counts = table.select("key", "at", *flags[table["row"]]).filter("searched").group_by("key")
    shares = counts.agg(here=pl.sum("inside") / within, elsewhere=(~pl.col("inside")).sum() / beyond, at=pl.mean("at"))
    found = _words(usage).join(shares, "key").filter(pl.col("here") >= 0.4, pl.col("elsewhere") <= 0.02)
    found = found.sort(pl.col("here").round(1), -pl.col("at"), "word", descending=True)
    coined = found.filter(~ORDINARY)["word"].head(1).to_list()
    # A name of ordinary words, such as Copper Finch, is all of them.
    whole = found.filter(pl.col("here") >= 0.8 * pl.max("here")).head(3).sort("at")["word"]
    return dict.fromkeys(filter(None, coined or [" ".join(whole)]), "which your brand campaign is for")


def _from_figures(usage: Usage) -> dict[str, str]:
    """The coined word that leads searches which convert, or are clicked, far more often than the account's others."""
    col, totals = pl.col, usage.texts.select(pl.sum("volume", "clicks", "conversions")).row(0, named=True)

    def above(happened: str, tries: str, times: float) -> pl.Expr:
        expected: pl.Expr = col(tries) * (totals[happened] - col(happened)) / (totals[tries] - col(tries)).clip(1)
        return (col(happened) >= times * expected) & (col(happened) - expected >= _SURE * (expected + 1).sqrt())

    converts = above("conversions", "clicks", 1.7) & above("clicks", "volume", 1)
    converts |= above("conversions", "clicks", 1.5) & (col("bid_on") > 0)
    clicked = above("clicks", "volume", 3) & (col("clicks") >= 20) & (col("alone") > 0) & (totals["conversions"] < 10)
    found = _words(usage).filter(
        ~ORDINARY, col("frequency") < 2.5, col("uses") >= _FEWEST, col("first") >= 0.6 * col("uses")
    )
    found = found.filter(converts | clicked).sort("conversions", "clicks", "word", descending=True).head(1)
    reason = pl.when(converts).then(pl.lit("convert")).otherwise(pl.lit("are clicked"))
    return {
        word: f"likely your brand: its searches {do} far more often than others"
        for word, do in found.select("word", reason).rows()
    }


def _product_lines(usage: Usage, brands: dict[str, str]) -> dict[str, str]:
    """Coined words that are often searched with the brand, and seldom without it."""
    rows = held(usage.tokens, list(brands))["row"]
    beside = usage.tokens.table.filter(pl.col("row").is_in(rows.implode())).group_by("key").len("beside")
    found = _words(usage).join(beside, "key").filter(~ORDINARY, pl.col("frequency") < 2.5, ~pl.col("model"))
    found = found.filter(pl.col("beside") >= _FEWEST, pl.col("beside") >= 0.4 * pl.col("uses"))
    return dict.fromkeys(found["word"].sort(), "which is mostly searched together with your brand")

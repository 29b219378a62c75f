"""Negatives for the searches that an account does not want, whatever they have spent."""

import polars as pl

from cobid.account.account import Account
from cobid.platforms.matching import blocked, plain_texts
from cobid.terms.forecast.losses import OVERSPEND
from cobid.terms.forecast.table import forecasts
from cobid.terms.kinds.telling import ASTRAY
from cobid.terms.kinds.wanted import PLAIN_RIVAL, classes
from cobid.terms.meanings import meanings

# The least mean chance that the searches with an off-topic phrase are astray.
_OFF_TOPIC, _CLICKED_OFF_TOPIC = 0.4, 0.55  # people click an ad that is near enough to what they want
_PURE = 0.75  # the share of the searches with a phrase that must be unwanted
_EVERYDAY = 5.0  # the Zipf frequency of about the thousandth word of a language
_SEVERAL = 3  # conversions
_TELLS = 20  # conversions in an account, from which those of a class say whether it pays


def irrelevant(account: Account, terms: pl.DataFrame) -> pl.DataFrame:
    """`verdict, negative, match_type, why`: a phrase for the words that tell each of the unwanted `terms`.

    What the user's profile rules out is a `block`. What cobid judges so is for `review`, unless such searches may
    well pay. On a platform without phrase negatives, each of them that was clicked gets an exact one.
    """
    totals = terms.group_by("text").agg(pl.col("weight", "impressions").sum().round(6))
    unwanted = meanings(account).drop_nulls("unwanted").join(totals, "text")
    cause = pl.col("unwanted")
    unwanted = unwanted.sort(cause == "profile", "weight", "impressions", "text", descending=True)
    if "phrase" in account.rules.negative_match_types:
        found = unwanted.drop_nulls("telling").with_columns(match_type=pl.lit("phrase"))
    else:
        found = unwanted.filter(pl.col("weight") > 0).with_columns(telling="text", match_type=pl.lit("exact"))
    found = found.select(
        "match_type", "unwanted", negative=plain_texts(found["telling"], account.platform), why="because"
    )
    # An everyday word such as `around` or `won` turns up in wanted searches too, whatever those so far have been.
    everyday = account.language.frequencies(found["negative"]) >= _EVERYDAY
    found = found.filter(~(cause.is_in(["off topic", "rival"]) & everyday))
    found = _with_reach(account, found.unique("negative", keep="first", maintain_order=True), terms)

    cost, conversions, worth = _rivals_figures(account)
    convert = forecasts(account)["conversions"].sum() >= _TELLS and (
        conversions >= _SEVERAL or (conversions > 0 and cost <= OVERSPEND * worth)
    )
    over = pl.col("spend") / pl.col("worth")
    seen = (pl.col("weight") > 0) | (pl.col("searches") > 1)
    verdict = (
        pl.when(cause == "profile")
        .then(pl.lit("block"))
        .when((cause == "rival") & ("rival" in classes(account.profile.block)) & (pl.col("pure") >= _PURE))
        .then(pl.lit("review"))
        .when(~_sound(over, spare_rivals=convert))
        .then(None)
        .when((cause != "rival") | (over > OVERSPEND) | (not convert))
        .then(pl.lit("review"))
        .when(seen, over > 1)
        .then(pl.lit("watch"))
    )
    caution = pl.when(cause == "rival", conversions > 0).then(pl.lit(", though other firms' names have converted here"))
    found = found.select("negative", "match_type", why=pl.col("why") + caution.fill_null(""), verdict=verdict)
    return found.drop_nulls("verdict")


def _sound(over: pl.Expr, spare_rivals: bool) -> pl.Expr:
    """Whether all the searches that a phrase would block bear it out. They cost `over` times their worth."""
    astray, pure = pl.col("astray"), pl.col("pure") >= _PURE
    needed = pl.when(pl.col("weight") > 0).then(_CLICKED_OFF_TOPIC).otherwise(_OFF_TOPIC)
    off_topic = (astray >= needed) & (over > OVERSPEND).fill_null(True)
    # Where rivals' names convert, no other cause may block them by the way.
    spares = (pl.col("rivals") <= 1 - _PURE) | (not spare_rivals)
    return (
        pl.when(unwanted="rival")
        .then(pure & (astray >= PLAIN_RIVAL))
        .when(unwanted="off topic")
        .then(off_topic & spares & (pl.col("searches") > 1))  # one search does not show that its word is never wanted
        .otherwise(pure & spares)
    )


def _rivals_figures(account: Account) -> tuple[float, float, float]:
    """The cost of the searches for other firms, their conversions, and what those were worth."""
    rows = forecasts(account).join(meanings(account).filter(kind="rival"), "text", "semi")
    cost, conversions, worth = rows.select(pl.sum("cost", "conversions"), worth=account.earned.sum()).row(0)
    return cost, conversions, worth


def _with_reach(account: Account, found: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """With how many `searches` each blocks, what they are, and their `spend` and `worth` in the next month."""
    pairs = blocked(found, terms["text"], account.platform)
    expected = pl.col("monthly_clicks")
    against = pl.col("unwanted").is_not_null() | pl.col("kind").is_in(["rival", "off topic"])
    reach = (
        terms[pairs["text_row"]]
        .group_by(pairs["negative_row"])
        .agg(
            pl.sum("weight"),
            searches=pl.n_unique("text"),
            pure=against.mean(),
            rivals=(pl.col("kind") == "rival").mean(),
            astray=ASTRAY.filter(pl.col("text").is_first_distinct()).mean().round(6),
            spend=expected.dot("cpc").round(6).replace(0, None),
            worth=expected.dot("worth").round(6),
        )
    )
    return found.with_row_index("negative_row").join(reach, "negative_row")

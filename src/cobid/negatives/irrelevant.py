"""Negatives for the searches that an account does not want, whatever they have spent."""

import polars as pl

from cobid.account.account import Account, per_account
from cobid.platforms.matching import blocked, plain_texts
from cobid.terms.forecast.losses import OVERSPEND
from cobid.terms.forecast.table import forecasts
from cobid.terms.kinds.telling import PURE
from cobid.terms.kinds.wanted import PLAIN_RIVAL, classes
from cobid.terms.meanings import meanings

_SURELY_OFF_TOPIC = 0.6
_TELLS = 20  # conversions in an account, from which those of a class say whether it pays
_WATCHED = 0.25  # of a target CPA, which a name must have spent where others may pay
_LOST = 15  # target CPAs that searches for other firms must have lost there, since their luck varies much
_STRAY = pl.format(
    '"{}" is in none of your keywords or converting searches, and {} off topic',
    "negative",
    pl.when(searches=1).then(pl.lit("the search with it looks")).otherwise(pl.lit("the searches with it look")),
)


def irrelevant(account: Account, terms: pl.DataFrame) -> pl.DataFrame:
    """`verdict, negative, match_type, why`: a phrase for the words that tell each of the unwanted `terms`.

    What the user's profile rules out is a `block`, unless cobid is in doubt that the words name a rival. What cobid
    judges so is for `review`. Where other firms' names may pay, one is only to `watch`, and only once it has cost
    something. On a platform without phrase negatives, each unwanted search that was clicked gets an exact one.
    """
    totals = terms.group_by("text").agg(pl.col("weight", "impressions").sum().round(6))
    unwanted = meanings(account).drop_nulls("unwanted").join(totals, "text")
    unwanted_as = pl.col("unwanted")
    unwanted = unwanted.sort(unwanted_as == "profile", "weight", "impressions", "text", descending=True)
    if "phrase" in account.rules.negative_match_types:
        found = unwanted.drop_nulls("telling").with_columns(match_type=pl.lit("phrase"))
    else:
        found = unwanted.filter(pl.col("weight") > 0).with_columns(telling="text", match_type=pl.lit("exact"))
    found = found.select(
        "match_type", "unwanted", "cause", negative=plain_texts(found["telling"], account.platform), why="because"
    )
    found = _with_reach(account, found.unique("negative", keep="first", maintain_order=True), terms)

    tells, may_pay, conversions = _tells(account), _may_pay(account), _rivals_figures(account)[1]
    pure, review, rival = pl.col("pure") >= PURE, pl.lit("review"), unwanted_as == "rival"
    # An account with many conversions has names by the hundred that cost it nothing.
    name = pure & (pl.col("named") >= PLAIN_RIVAL) & ((pl.col("weight") > 0) | (not tells))
    costly = (pl.col("over") > 1) & (pl.col("spent") >= _WATCHED)
    # People click an ad that is near enough to what they want, so one clicked search shows little of its word.
    borne_out = (pl.col("searches") > 1) | (pl.col("confidence") >= _SURELY_OFF_TOPIC)
    stray = (pl.col("weight") == 0) | (borne_out & (pl.col("over") > OVERSPEND).fill_null(True))
    doubtful = (pl.col("cause") == "rival") & (pl.col("named") < PLAIN_RIVAL)
    verdict = (
        pl.when(unwanted_as == "profile")
        .then(pl.when(doubtful).then(review).otherwise(pl.lit("block")))
        .when(rival & pure & ("rival" in classes(account.profile.block)))
        .then(review)
        .when(rival)
        .then(pl.when(name & costly).then(pl.lit("watch")) if may_pay else pl.when(name).then(review))
        .when(may_pay & (pl.col("rivals") > 1 - PURE))  # no other cause may block them by the way
        .then(None)
        .when(pl.when(unwanted_as == "off topic").then(stray).otherwise(pure))
        .then(review)
    )
    caution = pl.when(rival, conversions > 0).then(pl.lit(", though other firms' names have converted here"))
    why = pl.when(unwanted_as == "off topic", match_type="phrase").then(_STRAY).otherwise("why")
    found = found.select("negative", "match_type", why=why + caution.fill_null(""), verdict=verdict)
    return found.drop_nulls("verdict")


def spares_rivals(account: Account) -> bool:
    """Whether searches for other firms cost money, and are left alone only because they may pay."""
    decided = "rival" in {*classes(account.profile.block), *classes(account.profile.keep)}
    return not decided and _may_pay(account) and _rivals_figures(account)[0] > 0


def _tells(account: Account) -> bool:
    return forecasts(account)["conversions"].sum() >= _TELLS


def _may_pay(account: Account) -> bool:
    cost, _, worth = _rivals_figures(account)
    return _tells(account) and cost - OVERSPEND * worth < _LOST * (account.target_cpa or 1)


@per_account
def _rivals_figures(account: Account) -> tuple[float, float, float]:
    """The cost of the searches for other firms, their conversions, and what those were worth."""
    rows = forecasts(account).join(meanings(account).filter(kind="rival"), "text", "semi")
    cost, conversions, worth = rows.select(pl.sum("cost", "conversions"), worth=account.earned.sum()).row(0)
    return cost, conversions, worth


def _with_reach(account: Account, found: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """With what the searches are that each blocks, and how many times `over` their worth they will cost."""
    pairs = blocked(found, terms["text"], account.platform)
    expected, rival = pl.col("monthly_clicks"), pl.col("kind") == "rival"
    reach = (
        terms[pairs["text_row"]]
        .group_by(pairs["negative_row"])
        .agg(
            pl.sum("weight", "spent"),
            pl.min("confidence"),
            searches=pl.n_unique("text"),
            pure=(pl.col("unwanted").is_not_null() | rival | (pl.col("kind") == "off topic")).mean(),
            rivals=rival.mean(),
            named=(pl.col("confidence") * rival).filter(pl.col("text").is_first_distinct()).mean().round(6),
            over=expected.dot("cpc").round(6).replace(0, None) / expected.dot("worth").round(6),
        )
    )
    return found.with_row_index("negative_row").join(reach, "negative_row")

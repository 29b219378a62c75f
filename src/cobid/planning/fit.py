"""Which phrases fit the business.

Likeness in meaning is not enough: `french classes` and `spanish rice` are both close to `spanish classes`. Two logistic
regressions weigh what `fit_features` finds. The first judges the phrases that hold an offer. The second judges the
rest, and learns from the first which words go with the offers. `benchmarks/plan_fit.py` makes their weights.
"""

from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from cobid.planning.fit_features import Features
from cobid.planning.offers import Business
from cobid.planning.vocabulary import Vocabulary
from cobid.planning.wording import Runs, closed_up, words_in
from cobid.text import Language
from cobid.text.tokenise import words_all

FIT: dict[str, Any] = {"fits": pl.Boolean, "fit": pl.Float64, "offer": pl.String, "stray": pl.String}
# fmt: off
HOLDING = {
    "bias": 1.3, "reworded": -1.5, "own_words": 1.3, "further_from_business": -3.6, "facts": -7.3, "asks": -2.9,
    "strength": 1.2, "seed": 1.4, "wider_offer": -1.5, "one_word_offer": -1.6, "bare_piece": -1.3, "other_thing": -1.6,
    "rare_words": -0.3, "never_together": -1.3,
}
LACKING = {
    "bias": -0.6, "reworded": 0.9, "own_words": 0.8, "further_from_business": -3.5, "facts": -8.2, "asks": -1.3,
    "stated": 1.0, "missing": -1.9, "makers": -1.0, "same_meaning": 17.4, "synonym": 0.2, "longer_ones_fit": 5.5,
    "fits_with_key": 1.9, "short_form": 3.9, "like_business": 9.5,
}
# fmt: on
# The chance of fitting that a phrase needs. Phrase match on the head terms catches most of the long tail, so little is
# lost by leaving out a rare phrase that is in doubt. Leaving out a head term loses much.
_HEAD_TERM, _LONG_TAIL = 0.6, 0.88
# In a long list, a word that few phrases have is often a firm's name, a slip or another subject.
_WITH_A_RARE_WORD, _LONG_LIST = 0.95, 1_000
_MOST_HEAD_TERMS, _HEAD_SHARE = 40, 0.2  # of the phrases that may fit
_LIKELY = 0.6


def fits(phrases: pl.DataFrame, built: list[Runs], business: Business, language: Language) -> pl.DataFrame:
    """For each phrase, given the most searched first: whether it `fits`, the chance of that as `fit`, and its `offer`.

    `stray` is a word that makes it another thing.
    """
    rows = judged(phrases, built, business, language).with_columns(phrases["volume"])
    possible, volume = pl.col("fit") >= _HEAD_TERM, pl.col("volume")
    leading = possible.cum_sum() <= (possible.sum() * _HEAD_SHARE + 2).clip(0, _MOST_HEAD_TERMS)
    # Where volumes do not tell the head terms from the rest, they are the offers themselves.
    rows = rows.with_columns(head_term=(leading & (volume > volume.filter(possible).min())) | pl.col("plain"))
    rare = pl.col("rare_words") > 0 if "rare_words" in rows and len(rows) >= _LONG_LIST else pl.lit(False)
    sure = pl.col("fit") >= pl.when(rare).then(_WITH_A_RARE_WORD).otherwise(_LONG_TAIL)
    kept = (possible & pl.col("head_term").any().over("wording")).fill_null(False) | sure
    return rows.select(kept.alias("fits"), pl.col("fit").round(2), "offer", "stray")


def judged(phrases: pl.DataFrame, built: list[Runs], business: Business, language: Language) -> pl.DataFrame:
    """`fit, offer, stray` and the features, for rows of `intent, intent_words, place_words` whose runs are `built`.

    A `plain` phrase says its offer and nothing more, but for general words, a place or an intent. Phrases of
    one `wording` differ only in their endings, spelling and stop words, and are head terms together.
    """
    offered = {language.stem(word) for offer in business.offers for word in offer.words}
    built = [closed_up(business.spellings.respelt(runs), offered, language) for runs in built]
    near = [row for row, runs in enumerate(built) if not offered.isdisjoint(map(language.stem, words_in(runs)))]
    every = pl.DataFrame({"row": range(len(built))}, {"row": pl.Int64})
    if not near:
        none = pl.lit(None, pl.String)
        return every.with_columns(fit=0.0, plain=False, wording=none, offer=none, stray=none)
    told = phrases[near].select(pl.concat_str("intent_words", "place_words", separator=" ", ignore_nulls=True))
    asides, asks = words_all(told.to_series()).to_list(), (phrases["intent"] == "research").gather(near)
    words = Vocabulary(business, [words_in(built[row]) for row in near], len(built), language)
    read = [words.read(built[row], *facts) for row, *facts in zip(near, asides, asks, strict=True)]
    features = Features(read, len(built), business, words)
    nearest = [features.nearest(phrase) for phrase in read]
    holds = np.array(list(map(features.holds, read, nearest)))
    chances, tables = np.zeros(len(near)), []
    for which, weights, describe in (holds, HOLDING, features.of_holding), (~holds, LACKING, features.of_lacking):
        if rows := np.flatnonzero(which).tolist():
            names = list(describe(read[rows[0]], nearest[rows[0]]))
            values = np.array([list(describe(read[at], nearest[at]).values()) for at in rows], float)
            found = pl.DataFrame(values, names, orient="row").with_columns(bias=1.0)
            chances[rows] = expit(found.select(list(weights)).to_numpy() @ list(weights.values()))
            tables.append(found.with_columns(row=pl.Series(near).gather(rows)))
            features.usage.accept(chances >= _LIKELY)
    verdicts = {
        "row": near,
        "wording": [" ".join(map(language.stem, words_in(built[row]))) for row in near],
        "fit": chances,
        "holds": holds,
        "plain": [one.stems == words.stems(features.offers[at].words) for one, at in zip(read, nearest, strict=True)],
        "offer": [features.offers[at].text for at in nearest],
        "stray": pl.Series(map(features.stray, read, nearest), dtype=pl.String),
    }
    table = pl.DataFrame(verdicts).join(pl.concat(tables, how="diagonal"), "row")
    # The model reads a plural a little differently from its singular, but a platform takes them for one search.
    table = table.with_columns(pl.col("fit").mean().over("wording", "asks"))
    return every.join(table, "row", "left", maintain_order="left").with_columns(pl.col("fit").fill_null(0))

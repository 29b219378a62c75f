"""Which phrases fit the business.

Likeness in meaning is not enough: `french classes` and `spanish rice` are both close to `spanish classes`. Two models
judge each phrase, and they err in different ways, so a weighted mean is taken of their log odds.

- The word network asks that each word which a phrase adds to an offer, and each that it drops, is accounted for. It
  gives each row of `fit_features` its chance of spoiling the phrase, which fits if none does.
- The cross-encoder reads the phrase beside the business's own text. It knows more synonyms, and finds firms' names.

benchmarks/plan_fit/ trains both.
"""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit, logit

from cobid.core.arrays import Array
from cobid.core.threads import spans
from cobid.planning.fit_features import Comparison, Match, Phrase
from cobid.planning.offers import Business
from cobid.planning.reading import Reading, without_makes
from cobid.planning.wording import Runs, closed_up, words_in
from cobid.terms.kinds.model import Model, stored
from cobid.text import Language
from cobid.text.tokenise import words

WEIGHTS = Path(__file__).with_name("fit_weights.json")
FIT: dict[str, Any] = {"fits": pl.Boolean, "fit": pl.Float64, "offer": pl.String, "stray": pl.String}
_ALL_READ = 5_000  # a list of no more phrases was likely made for its subject, as a keyword tool's export is
_FOR_ITS_SUBJECT = 0.5  # so more of such a list fits, and this is added to the log odds
_STANDS_IN = 0.45  # the cosine from which an added word takes the place of a dropped one
_SHARES = 0.4, 0.6  # of the word network and the cross-encoder
_SURE = 0.03, 0.99  # neither model is believed beyond these chances
# The chance of fitting that a phrase needs. Phrase match on the head terms catches most of the long tail, so little is
# lost by leaving out a rare phrase that is in doubt. Leaving out a head term loses much.
_LONG_TAIL, _HEAD_TERM, _IN_DOUBT = 0.8, 0.65, 0.4
_NEVER_KEPT = 0.35  # the most that a phrase gets if nothing in it says which product it wants
_HEAD_TERMS = 20
_DOUBTS = 0.06  # head terms in doubt, for each keyword that is surer
_MOST_HOLD = 1.5  # the feature `longer_ones_hold` where half of them do
_BATCH = 10_000
_JUDGED: dict[str, Any] = {
    **dict.fromkeys(("wording", "offer", "stray", "maker"), pl.String),
    **dict.fromkeys(("product", "makers"), pl.Float64),
    **dict.fromkeys(("stated", "seed", "lacks_key", "repair"), pl.Boolean),
}


def fits(phrases: pl.DataFrame, built: list[Runs], business: Business, language: Language) -> pl.DataFrame:
    """For each phrase, given the most searched first: whether it `fits`, the chance of that as `fit`, and its `offer`.

    `stray` is a word that makes it another thing. `product` is the chance that it asks for the right thing, and
    `makers` that it asks for another firm's, whose name is `maker`. That counts against it unless it is `excused`.
    `repair` is true where it asks a repairer to mend something, and `lacks_key` where it drops the offer's most telling
    word.
    """
    short = phrases.height <= _ALL_READ
    near, head_start = near_phrases(phrases, built, business, language, every=short), _FOR_ITS_SUBJECT * short
    found = pl.DataFrame(schema=_JUDGED)
    if read := list(near.values()):
        comparison = Comparison([phrase.built for phrase in read], business, language)
        reading = Reading(read, business, language)

        def judged(some: list[Phrase]) -> pl.DataFrame:
            batches = (some[start:stop] for start, stop in spans(len(some), _BATCH))
            return pl.concat(_judged(comparison, reading, batch, language, head_start) for batch in batches)

        found = judged(read)
        if plainer := without_makes(read, found):
            again = judged(list(plainer.values()))
            found = found.with_columns(
                found[name].scatter(list(plainer), again[name]) for name in ("product", "makers")
            )
    found = found.with_columns(row=pl.Series(list(near), dtype=pl.UInt32))
    rows = phrases.select("volume", "intent", "excused", "barred").with_row_index("row")
    rows = rows.join(found, "row", "left", maintain_order="left")
    rows = rows.with_columns(makers=pl.col("makers") * ~pl.col("excused"))
    # The model reads a plural a little differently from its singular, but a platform takes them for one search.
    fit = (pl.col("product") * (1 - pl.col("makers"))).mean().over("wording", "intent").fill_null(0)
    rows = rows.with_columns(fit=fit).with_columns(pl.col(pl.Boolean).fill_null(False))
    told = "offer", "stray", "product", "makers", "maker", "repair", "lacks_key"
    return rows.select(kept(rows).alias("fits"), pl.col("fit").round(2), *told)


def kept(rows: pl.DataFrame) -> pl.Series:
    """Which rows of `wording, volume, fit, stated, seed, lacks_key, barred` to keep. One wording stays together.

    The head terms are the offers as they were stated, and the most searched of the phrases that may fit. A long plan
    can afford a few that are in doubt, if they have their offer's most telling word and are searched more than others.
    """
    fit, volume = pl.col("fit"), pl.col("volume")
    possible = (fit >= _IN_DOUBT) & ~pl.col("barred")
    # Of phrases that are searched equally often, the shortest are the head terms.
    rows = rows.with_row_index().sort(-volume, pl.col("wording").str.count_matches(" "), -fit, "index", nulls_last=True)
    first = possible & pl.col("wording").is_first_distinct()
    told = (volume > volume.filter(possible).min()).fill_null(False) | (possible.sum() <= _HEAD_TERMS)
    rows = rows.with_columns(head=first & (first.cum_sum() <= _HEAD_TERMS), told=told)
    sure = (fit >= _LONG_TAIL) | (pl.col("head") & (fit >= _HEAD_TERM)) | (pl.col("stated") & possible) | pl.col("seed")
    doubtful = pl.col("head") & pl.col("told") & ~sure & ~pl.col("lacks_key")
    rows = rows.with_columns(kept=sure | (doubtful & (doubtful.cum_sum() <= _DOUBTS * sure.sum())))
    return rows.sort("index").select(pl.col("kept") | (pl.col("kept").any().over("wording") & possible)).to_series()


def near_phrases(
    phrases: pl.DataFrame, built: list[Runs], business: Business, language: Language, every: bool = False
) -> dict[int, Phrase]:
    """By number, the rows of `keyword, intent, intent_words, place_words` with a word of an offer, or `every` one."""
    told = phrases.select("keyword", "intent", pl.col("intent_words", "place_words").fill_null("")).iter_rows()
    near = {}
    for row, (runs, (text, intent, intent_words, place)) in enumerate(zip(built, told, strict=True)):
        respelt = closed_up(business.spellings.respelt(runs), business.stems, language)
        if (every and respelt and business.offers) or business.shares_a_word(respelt, language):
            near[row] = Phrase(text, respelt, intent, words(intent_words), words(place))
    return near


def unspoilt(model: Model, whole: pl.DataFrame, rows: pl.DataFrame) -> Array:
    """For each phrase, the word network's chance that none of its `rows` spoils it."""
    ids = rows["phrase"].to_numpy()
    inputs = rows.hstack(whole[ids])
    absent = {name: 0 for name in model.features if name not in inputs}  # no phrase adds a word, or none lacks one
    odds = model.log_odds(inputs.with_columns(**absent).select(model.features))
    return np.exp(-np.bincount(ids, np.logaddexp(0, odds), whole.height))


def _agreed(by_words: Array, by_reading: Array, whole: pl.DataFrame, head_start: float) -> Array:
    """One chance from the two models', given each phrase's features. `head_start` is added to the log odds."""
    unrelated, lacks_key = whole["missing"] == 1, whole["lacks_key"] > 0
    odds = np.average(logit(np.clip([by_words, by_reading], *_SURE)), axis=0, weights=_SHARES)
    both: Array = expit(odds + head_start * (~lacks_key).to_numpy())
    # To the cross-encoder `english classes` and `classes` are much like `spanish classes`, so there it may only speak
    # against. It is trusted with `solar installers` for `rooftop solar`, where no word stands in for the one that is
    # dropped, unless the user chose that word for a seed.
    strict = (whole["like_swap"] >= _STANDS_IN) | (whole["core_words"] == 1) | (whole["seed"] > 0)
    both = np.where(lacks_key & strict & ~unrelated, np.minimum(both, by_words), both)
    # It does not see the other phrases, most of which may show that `z flip 6 case` is short for a phone case.
    both = np.where(whole["longer_ones_hold"] >= _MOST_HOLD, np.maximum(both, by_words), both)
    unclear = whole["vague"] + whole["names_no_product"] * (whole["strange_words"] == 0)
    return np.where(unclear, np.minimum(both, _NEVER_KEPT), both)


def _judged(
    comparison: Comparison, reading: Reading, phrases: list[Phrase], language: Language, head_start: float
) -> pl.DataFrame:
    matches = comparison.matches(phrases)
    whole, rows = comparison.features(matches)
    by_reading, makers, maker = reading.of(matches)
    product = _agreed(unspoilt(stored(WEIGHTS)["product"], whole, rows), by_reading, whole, head_start)
    lacks_key = (whole["lacks_key"] > 0).to_list()

    def verdict(number: int, match: Match) -> tuple[object, ...]:
        wording = " ".join(map(language.stem, words_in(match.phrase.built)))
        said = not match.added and not match.missing and match.in_order and match.phrase.intent != "research"
        plain = said and match.offer.stated, said and match.offer.source == "seed"
        named = wording, match.offer.text, comparison.stray(match), maker[number]
        return *named, product[number], makers[number], *plain, lacks_key[number], reading.is_repair(match.phrase)

    return pl.DataFrame([verdict(*one) for one in enumerate(matches)], _JUDGED, orient="row")

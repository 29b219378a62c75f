"""One seed's competitors by each method, and the brands of a whole log."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import logit

from cobid.account.account import Account
from cobid.account.lexicon import find_sorted
from cobid.competitors import generic, reasons
from cobid.competitors.associations import Associations
from cobid.competitors.graph import Side, chances, with_evidence, with_neighbours
from cobid.competitors.log import Log
from cobid.competitors.matrices import among
from cobid.competitors.names import MAX_USES, Names, brand_key
from cobid.competitors.ranker import RivalRanker
from cobid.competitors.seeds import Seed, count_shared_queries, distinct
from cobid.competitors.tck import Topics
from cobid.competitors.weights import stored
from cobid.core.arrays import Array
from cobid.core.messages import Fix
from cobid.core.progress import note
from cobid.terms.meanings import meanings
from cobid.text import words

_MIN_SCORES = {"rival": 0.04, "brand": 0.08, "product": 0.07}
GUESS = 0.5  # a name with less chance than this of being a rival is called a guess
_MOST_BEHIND = 4.0  # in log odds: a name this far behind the third best is from another market
_LEAST_BRAND_SHARE = 0.3  # a generic seed's brands need this share of the best one's score
_OWN_MODEL = 0.35  # a name with this share of its queries beside the seed is no substitute for it
_EVERYWHERE = 0.25  # a word in this share of the log's queries, and of the seed's, names the whole industry
_ATTESTED = 20  # queries that `tck` asks of a candidate, or half the seed's if that is fewer
_TOGETHER = 0.02  # of the rarer one's queries: `tck` puts last what shares more with the seed
_LISTED = 0.7  # the chance of being a brand that puts a name in the list of brands
_SURE = 0.6  # the same, where `cobid terms` has judged it
_UNSURE = 0.5  # the least confidence of `cobid terms` that the way a name is searched can make up for
_COMPOUND = 2.5  # the Zipf frequency of both parts from which a word such as `rolltor` counts as ordinary
_PRODUCT_SHARE = 0.4  # of a generic seed's answer


class Answer(NamedTuple):
    row: int  # in `Names`
    relation: str
    score: float
    because: str


def best(log: Log, names: Names, ranker: RivalRanker, side: Side, seed: Seed, top: int) -> list[Answer]:
    similarity = ranker.similarity(side)

    def chosen(relation: str, rows: Array, scores: Array) -> tuple[Array, Array]:
        good = scores >= _MIN_SCORES[relation]
        return distinct(names, rows[good], scores[good], top)

    def explained(relation: str, rows: Array, scores: Array) -> list[Answer]:
        rows, scores = chosen(relation, rows, scores)
        because = reasons.shared_contexts(log, seed.words, side, rows)
        return _answers(relation, rows, scores, because)

    @cache
    def rivals() -> tuple[Array, Array]:
        rows = ranker.candidates(names, seed, similarity)
        rows = rows[~_is_industry_word(log, names, seed, rows)]
        with_seed, pairs = ranker.signals(log, names, seed, side, rows)
        signals = with_evidence(with_neighbours(with_seed, pairs, stored().first), len(seed.queries))
        scores = chances(signals, stored().rival)
        scores *= with_seed["own model"] ** 2 < _OWN_MODEL
        odds = logit(scores.clip(1e-9, 1 - 1e-9))
        return rows, scores * (odds >= np.sort(odds)[-3:][:1] - _MOST_BEHIND)

    sellers, joint = generic.co_searched_brands(ranker, names, seed, side)
    if not generic.is_generic(side, ranker.embeddings.brand, sellers, joint, rivals):
        found = explained("rival", *rivals())
        return [answer._replace(relation="guess") if answer.score < GUESS else answer for answer in found]

    scores = generic.seller_scores(ranker, sellers, joint, similarity)
    rows, scores = chosen("brand", sellers, scores * (scores >= _LEAST_BRAND_SHARE * scores.max(initial=0)))
    met = (names.queries[row][among(names.queries[row], seed.queries)] for row in rows)
    brands = _answers("brand", rows, scores, [f"together in {reasons.examples(log, queries)}" for queries in met])
    if len(brands) < 2:  # few brands are searched with the seed, but some may be searched in its place
        rows, scores = rivals()
        brands = explained("brand", rows, scores * (scores >= _LEAST_BRAND_SHARE)) or brands
    products = explained("product", *generic.neighbours(ranker, names, seed, side, similarity))
    products = [answer for answer in products if answer.row not in {brand.row for brand in brands}]
    products = products[: max(int(top * _PRODUCT_SHARE), top - len(brands))]
    return brands[: top - len(products)] + products


def _is_industry_word(log: Log, names: Names, seed: Seed, rows: Array) -> Array:
    """Whether each name is like `solar` in a solar firm's report: it comes first as a brand does, but everywhere."""
    found: Array = names.queries.starts[rows + 1] - names.queries.starts[rows] > _EVERYWHERE * log.queries.height
    found[found] = [among(seed.queries, names.queries[row]).mean() > _EVERYWHERE for row in rows[found]]
    return found


def topical(log: Log, names: Names, associations: Associations, topics: Topics, seed: Seed, top: int) -> list[Answer]:
    """TCK or ITCK, according to the sampler behind `topics`."""
    if seed.uses is None:
        profile, mixture = associations.profiles_of(np.array([seed.row])), topics.mixtures[seed.row]
    else:
        profile = associations.profile(log, seed.uses)
        mixture = topics.infer(profile)[0]
    candidates = associations.candidates(profile)
    queries = names.queries.starts[candidates + 1] - names.queries.starts[candidates]
    # A rare keyword has few tokens, so its mixture lands beside the seed's by chance, and rare keywords are many.
    attested = (queries >= min(_ATTESTED, len(seed.queries) / 2)) & (candidates != seed.row)
    rows, scores = topics.closest(mixture, candidates[attested])
    order = np.lexsort((rows, -scores.round(4)))[: 100 + 3 * top]
    # What is searched with the seed goes with it, as `drill` does with `dewalt`, and does not compete with it.
    fewer = np.minimum(names.queries.starts[rows + 1] - names.queries.starts[rows], min(len(seed.queries), MAX_USES))
    together = count_shared_queries(names, seed.queries, rows[order], MAX_USES) > _TOGETHER * fewer[order]
    order = order[np.argsort(together, kind="stable")][:top]
    because = []
    for row in rows[order]:
        both = profile.minimum(associations.profiles_of(np.array([row])))
        shared = names.spell(both.indices[np.argsort(-both.data, kind="stable")[:4]])
        because.append(f"same topic; both with {', '.join(shared)}" if shared else "same topic")
    return _answers("related", rows[order], scores[order], because)


def likely_brands(ranker: RivalRanker) -> Array:
    """The chance that each name of a plain log is a brand, or 0 if that is low or rests on too few queries."""
    chance = ranker.embeddings.brand
    return np.asarray(chance * (chance >= _LISTED) * (ranker.embeddings.queries > 2))


def firms_named(names: Names, ranker: RivalRanker, account: Account) -> Array:
    """The same for an account: the names that `cobid terms` takes for a firm in most of their searches.

    Where it is unsure, the way in which the name is searched must agree. That alone is enough for a coined word,
    so that the makers whose goods the account sells are listed too.
    """
    named = meanings(account).filter(pl.col("kind").is_in(["rival", "brand"])).drop_nulls("name")
    firms = named.group_by("name").agg(pl.len(), pl.sum("confidence"))
    rows = find_sorted(names.table["key"], [brand_key(words(name)) for name in firms["name"]])
    searches, confidence = (
        np.bincount(rows[rows >= 0], firms[figure].to_numpy()[rows >= 0], len(names))
        for figure in ("len", "confidence")
    )
    judged, behaving = confidence / np.maximum(searches, 1), ranker.embeddings.brand
    judged *= (searches > 1) & (2 * searches >= names.queries.sizes()) & (judged >= _UNSURE)
    head, of = names.words.items[names.words.starts[:-1]], ranker.word_features.of
    coined = (names.words.sizes() == 1) & (of("in_dictionary", head) == 0) & (of("compound", head) < _COMPOUND)
    chance = np.max([judged, (judged + behaving) / 2, likely_brands(ranker) * coined * (behaving >= 0.9)], axis=0)
    return np.asarray(chance * (chance >= _SURE))


def brands(log: Log, names: Names, chance: Array, top: int) -> list[Answer]:
    """The names with a `chance` of being a brand that cost most or, where costs are unknown, are searched most."""
    rows = np.flatnonzero(chance)
    cost = names.figures["cost"].fill_null(0).to_numpy()

    def in_order(rows: Array) -> Array:
        return rows[np.lexsort((rows, -names.volume[rows], -cost[rows]))]

    # The figures are the point here, so a longer name stands for a word only if it has nearly all of its queries.
    rows, _ = distinct(names, in_order(rows), np.linspace(2e6, 1e6, len(rows)), top + 1, bound=0.9)
    if len(rows) > top:
        fix = Fix("Raise {top} for more.", on_page="Type any other brand's name to see its rivals.")
        note(f"These are the first {top} brand-like names.", fix)
    rows = in_order(rows)[:top]
    return _answers("brand", rows, chance[rows], [reasons.examples(log, names.queries[row]) for row in rows.tolist()])


def _answers(relation: str, rows: Array, scores: Array, because: list[str]) -> list[Answer]:
    return [
        Answer(int(row), relation, round(float(score), 3), why)
        for row, score, why in zip(rows, scores, because, strict=True)
    ]

"""Examples to learn from, made by hiding keywords from the user's own ads."""

from collections.abc import Iterator

import numpy as np

from cobid.account.account import Account
from cobid.core.arrays import Array, Lists, find, offsets, pack
from cobid.core.progress import Silent, listening
from cobid.core.threads import spans, thread_map
from cobid.intent.cobidding import Similarity
from cobid.ranking.network import Examples
from cobid.ranking.signals import MOST_SEEDS, Ads, Signals
from cobid.sparse.classes import Classes
from cobid.wording.vocabulary import Vocabulary

_HIDDEN_SHARE = 0.3
_ENOUGH_ADS = 3_000
_ENOUGH_HIDDEN = 12_000
_MOST_ROUNDS = 12


def hide_and_seek(account: Account, vocabulary: Vocabulary, variant: Array) -> Examples:
    """Rounds of: hide terms from a quarter of the ad groups, refit co-bidding without them, gather their candidates.

    Only *warm* candidates, which another ad holds, become examples. A hidden term that is left in no ad would be
    recognisable by that alone.
    """
    rng = np.random.default_rng(0)
    holdings = Lists.from_pairs(account.owner[account.sets.rows()], account.sets.items, len(account.own))
    eligible = np.flatnonzero((holdings.sizes() >= 2) & (account.seeds.sizes() > 0))
    parts: list[Examples] = []
    size = min(len(eligible) // 4 + 1, _ENOUGH_ADS)
    for turn in range(_MOST_ROUNDS if len(eligible) > 1 else 0):
        if turn % 4 == 0:
            eligible = rng.permutation(eligible)
        groups = np.sort(eligible[turn % 4 * size :][:size])
        if len(groups):
            parts.extend(_round(account, vocabulary, variant, holdings.take(groups), groups, rng))
        ads, hidden = sum(len(part.starts) - 1 for part in parts), sum(part.hidden.sum() for part in parts)
        if ads >= _ENOUGH_ADS or hidden >= _ENOUGH_HIDDEN:
            break
    return joined(parts)


def joined(parts: list[Examples]) -> Examples:
    parts = parts or [Examples(np.zeros(1, np.int64), np.empty((0, 0), np.float32), np.empty(0, np.float32))]
    sizes = np.concatenate([np.diff(part.starts) for part in parts])
    features = np.concatenate([part.features for part in parts])
    return Examples(offsets(sizes[sizes > 0]), features, np.concatenate([part.hidden for part in parts]))


def _round(
    account: Account, vocabulary: Vocabulary, variant: Array, held: Lists, groups: Array, rng: np.random.Generator
) -> Iterator[Examples]:
    # Close variants are hidden together, or a plural left behind would give the singular away.
    variants = Lists.from_pairs(held.rows(), variant[held.items], len(groups))
    quota = np.maximum(variants.sizes() * _HIDDEN_SHARE, 1).astype(np.int64)
    chosen = _shuffled_places(variants, rng) < quota[variants.rows()]
    keys = pack(groups[variants.rows()], variants.items)
    hidden_keys, kept_keys = keys[chosen], keys[~chosen]

    sets = account.sets.keep(
        find(hidden_keys, pack(account.owner[account.sets.rows()], variant[account.sets.items])) < 0
    )
    with listening(Silent()):
        classes = Classes.fit(sets, len(variant))
        signals = Signals(sets, classes, Similarity.idbs(classes), vocabulary)
    seeds = account.seeds.take(groups)
    seeds = seeds.keep(find(hidden_keys, pack(groups[seeds.rows()], variant[seeds.items])) < 0)
    # A few large ad groups are also seen through one or a few of their keywords, as a new ad would be.
    large = np.flatnonzero(seeds.sizes() >= 4)
    extra = np.resize(large, min(2 * len(large), max(100 - len(groups), len(groups) // 10)))
    rows = np.concatenate([np.arange(len(groups)), extra])
    most = np.concatenate([np.full(len(groups), MOST_SEEDS), rng.integers(1, 4, len(extra))])
    seeds, groups = seeds.take(rows), groups[rows]
    seeds = seeds.keep(_shuffled_places(seeds, rng) < most[seeds.rows()])
    merit = (classes.sets.sizes()[classes.of_keyword] > 0).astype(np.float32)

    def block(span: tuple[int, int]) -> Examples:
        mine, group = seeds.take(np.arange(*span)), groups[span[0] : span[1]]
        ads = Ads(mine, vocabulary.phrases, mine.items, account.sets_of(group))
        found = signals.gather(ads, mine, merit)
        candidate_keys = pack(group[found.candidates.rows()], variant[found.candidates.items])
        usable = found.warm & (find(kept_keys, candidate_keys) < 0) & (mine.sizes() > 0)[found.candidates.rows()]
        is_hidden = find(hidden_keys, candidate_keys[usable]) >= 0
        return Examples(found.candidates.keep(usable).starts, found.features[usable], is_hidden.astype(np.float32))

    return thread_map(block, spans(len(groups), 64))


def _shuffled_places(lists: Lists, rng: np.random.Generator) -> Array:
    places = np.empty(len(lists.items), np.int64)
    places[np.lexsort((rng.random(len(places)), lists.rows()))] = lists.places()
    return places

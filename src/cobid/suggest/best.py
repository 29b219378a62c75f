"""`best`: candidates from every signal, scored by the learned ranker, with demand and place taken into account."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cobid.core.arrays import Array, Lists, find, pack
from cobid.core.threads import spans, thread_map
from cobid.options.suggest import DEFAULT_MIN_SCORE
from cobid.suggest import reasons
from cobid.suggest.candidates import Candidates, deepening
from cobid.suggest.demand import CLICKS, CONVERSIONS, Demand, Performance
from cobid.suggest.filter import Filter
from cobid.suggest.placement import share_out
from cobid.suggest.ranker.ranker import SIGNALS, Ranker
from cobid.suggest.ranker.scores import scores
from cobid.suggest.ranker.signals import MOST_SEEDS, Ads, Evidence
from cobid.suggest.targets import Targets
from cobid.suggest.variants import Variants
from cobid.suggest.wording.compare import BEST_GRAM_COSINE, CONTAINED
from cobid.suggest.wording.phrases import Phrases

if TYPE_CHECKING:
    from cobid.index.parts import Parts

_SEARCHED_HERE = 1.0  # log-odds for having been matched to this very ad group
_PAIRS_AT_ONCE = 200_000


@dataclass(frozen=True)
class BestMethod:
    parts: "Parts"  # each is fitted only if it is needed
    filter: Filter
    shares_out: bool  # whether the ad groups of a campaign share out the suggestions
    harvested: bool  # whether the harvest has dealt with these ad groups' search terms
    _new_families: dict[int, int] = field(default_factory=dict)

    @property
    def demand(self) -> Demand:
        return self.parts.demand

    @property
    def variants(self) -> Variants:
        return self.parts.variants

    def suggest(self, targets: Targets) -> Candidates:
        """`targets` must hold whole campaigns if they share out the suggestions."""
        if not len(targets):
            none, texts = np.empty(0, np.int32), pl.Series(dtype=pl.String)
            shares = np.empty((0, len(SIGNALS)))
            return Candidates(ad=none, row=none, score=shares[:, 0], shares=shares, source=texts, because=texts)
        network, top = self.filter.network, self.filter.options.top
        given, campaign = self.filter.pool.given, targets.lookup(network.campaign_of)
        competing = self.shares_out and bool((np.diff(campaign) == 0).any())
        most = top * (10 if competing else 1)
        step = max(1, _PAIRS_AT_ONCE // max(2 * self._depth, 1 if given is None else len(given)))

        def batch(span: tuple[int, int]) -> Candidates:
            some = targets.take(np.arange(*span))
            candidates = deepening(
                lambda ads, depth: self._score(some.take(ads), depth, most), len(some), self._depth, 8 * self._depth
            )
            candidates["ad"] += span[0]
            return candidates

        # Ad groups that compete come a whole campaign at a time, so the threads must share that.
        pieces = spans(len(targets), min(step, 32) if competing else step)
        candidates = Candidates.joined(list(thread_map(batch, pieces)))
        if competing:
            held = targets.seeds.union(self.demand.searched_in(targets.group))
            term_words, words = self.parts.vocabulary.phrases.words, self._phrases.words.take(candidates["row"])
            candidates = share_out(candidates, campaign, held, term_words, words)
            candidates = candidates.take(candidates.ranks() < top)
        return self._explained(targets, candidates)

    @property
    def _depth(self) -> int:
        return max(self.parts.signals.depth, 2 * self.filter.options.top)

    @property
    def _in_demand(self) -> Array:
        return self.parts.in_demand(self.filter.options.least_impressions)

    def _score(self, targets: Targets, depth: int, most: int) -> tuple[Candidates, Array]:
        """Each ad's `most` best candidates that pass, in order, and which ads had too few to choose from."""
        network, options, pool, demand = self.filter.network, self.filter.options, self.filter.pool, self.demand
        ads, seed_place = self._ads(targets)
        searched = demand.searched_in(targets.group)
        searched = searched.keep(self._in_demand[searched.items] > 0)
        evidence = self._evidence(ads, searched, depth)
        ad, row = evidence.candidates.rows(), evidence.candidates.items
        term = pool.terms(row)
        family = self._families[row]

        passes = self.filter.passes(targets, ad, row) & (targets.seeds.sizes() > 0)[ad]
        passes &= ~self.variants.taken.has(network, targets, ad, family)
        if targets.typed is not None and not targets.is_text:
            typed = self.variants.of(targets.typed, targets.seeds.items, self._new_families)
            passes &= find(np.sort(pack(targets.seeds.rows(), typed)), pack(ad, family)) < 0
        candidates = Candidates(ad=ad, row=row, family=family, at=np.arange(len(ad)), term=term)
        candidates = self._with_demand(targets, candidates if passes.all() else candidates.take(passes), searched)
        left = np.bincount(candidates["ad"], minlength=len(targets))
        short = evidence.cut & (left < (min(depth // 3, 3 * options.top) if depth == self._depth else options.top))

        candidates["score"] = scores(
            self.parts.ranker, targets, evidence, candidates["at"], candidates["lift"], candidates["searched"]
        )
        usual = DEFAULT_MIN_SCORE if pool.given is None else 0
        candidates = candidates.take(candidates["score"] >= (usual if options.min_score is None else options.min_score))
        candidates = candidates.take(candidates.best_first())
        candidates = candidates.first_of_each(pack(candidates["ad"], candidates["family"]))
        candidates = candidates.take(candidates.ranks() < most)

        at = candidates["at"]
        candidates["features"], candidates["warm"] = evidence.features.take(at, axis=0), evidence.warm[at]
        seeds = np.column_stack([evidence.nearest[at], evidence.cobid[at], evidence.second[at]])
        # Kept as places within the ad, which stay true when ads are regrouped.
        candidates["seed"] = np.where(seeds < 0, -1, np.append(seed_place, 0)[seeds])
        return candidates, short

    def fit_of(self, targets: Targets, terms: Lists, figures: Array) -> Candidates:
        """The `score` and `shares` of given terms, which were searched for with these `figures`.

        They are chosen already, so the stored weights score them by wording and demand, and nothing is learned.
        """
        network, ranker, ad = self.filter.network, Ranker.stored(), terms.rows()
        evidence = Evidence.of_wording(self._ads(targets)[0], terms, self.parts.vocabulary)
        known = self.demand.performance(network, targets, ad, terms.items)
        lift = self.demand.lift(targets, ad, Performance(figures, known.anywhere, known.volume)) + _SEARCHED_HERE
        score = scores(ranker, targets, evidence, np.arange(len(ad)), lift, np.ones(len(ad), np.bool_))
        return Candidates(score=score, shares=ranker.shares(evidence.features, evidence.warm, False, lift))

    def _ads(self, targets: Targets) -> tuple[Ads, Array]:
        """The targets as the signals take them, and each seed's place in its ad. A huge ad is sampled evenly."""
        seeds = targets.seeds
        places, sizes = seeds.places(), seeds.sizes()[seeds.rows()]
        kept = places * MOST_SEEDS // sizes != (places - 1) * MOST_SEEDS // sizes
        seeds, own_sets = seeds.keep(kept), self.filter.network.sets_of(targets.group)
        if targets.typed is None or (seeds.items >= 0).all():
            return Ads(seeds, self.parts.vocabulary.phrases, seeds.items, own_sets), places[kept]
        phrases = self.parts.vocabulary.parse([targets.typed[at] for at in np.flatnonzero(kept)])
        rows = Lists(seeds.starts, np.arange(len(seeds.items), dtype=np.int32))
        return Ads(rows, phrases, seeds.items, own_sets), places[kept]

    def _evidence(self, ads: Ads, searched: Lists, depth: int) -> Evidence:
        given = self.filter.pool.given
        if given is None:
            return self.parts.signals.gather(ads, searched, self._in_demand, depth)
        everything = Lists.from_ranges(np.zeros(len(ads.rows), np.int64), np.full(len(ads.rows), len(given)))
        evidence = self.parts.signals.describe(ads, everything, self._phrases, given)
        evidence.cut[:] = False
        return evidence

    @cached_property
    def _phrases(self) -> Phrases:
        pool, vocabulary = self.filter.pool, self.parts.vocabulary
        return vocabulary.phrases if pool.given is None else vocabulary.parse(pool.texts.to_list())

    @cached_property
    def _families(self) -> Array:
        pool = self.filter.pool
        if pool.given is None:
            return self.variants.of_term
        return self.variants.of(pool.texts.to_list(), pool.given, self._new_families)

    def _with_demand(self, targets: Targets, candidates: Candidates, searched: Lists) -> Candidates:
        """Add what the figures say, and drop what they speak against. A user's own candidates all stay."""
        network, demand, ad, term = self.filter.network, self.demand, candidates["ad"], candidates["term"]
        performance = demand.performance(network, targets, ad, term) if demand.has_figures else None
        candidates["searched"] = find(pack(searched.rows(), searched.items), pack(ad, term)) >= 0
        lift = 0 if performance is None else demand.lift(targets, ad, performance)
        candidates["lift"] = lift + _SEARCHED_HERE * candidates["searched"]
        if self.filter.pool.given is not None:
            return candidates
        keep = self._in_demand[term] > 0
        if len(self.parts.markers.in_campaign.keys):
            campaign, owner = targets.lookup(network.campaign_of)[ad], targets.lookup(network.account_of)[ad]
            keep &= ~self.parts.markers.foreign(campaign, owner, self._phrases.words.take(candidates["row"]))
        if len(self.filter.judgement.kinds.keys):
            keep &= ~self.filter.judgement.is_unwelcome(network, targets, ad, term)
        if self.harvested and performance is not None:
            keep &= ~(performance.here[:, CONVERSIONS] > 0)
            if not self.filter.options.widened:
                keep &= np.isnan(performance.anywhere[:, CLICKS]) | (performance.volume > 0)
        return candidates if keep.all() else candidates.take(keep)

    def _explained(self, targets: Targets, candidates: Candidates) -> Candidates:
        network, ad = self.filter.network, candidates["ad"]
        features = candidates.pop("features")
        candidates["shares"] = self.parts.ranker.shares(
            features, candidates["warm"], targets.is_text, candidates["lift"]
        )
        candidates["likeness"] = np.maximum(features[:, BEST_GRAM_COSINE], features[:, CONTAINED])
        signal = reasons.leading_signal(candidates)
        seed = targets.seeds.starts[ad] + candidates["seed"][np.arange(len(ad)), signal].clip(0)
        is_seed = (targets.seeds.items[seed] == candidates["term"]) & (candidates["term"] >= 0)
        texts = targets.texts(network, seed)
        because = reasons.relevance_reasons(candidates, signal, texts, is_seed, targets.is_text)
        known = self.demand.has_figures
        performance = self.demand.performance(network, targets, ad, candidates["term"]) if known else None
        least = self.filter.options.least_impressions
        candidates["because"], candidates["source"] = reasons.with_figures(because, performance, least)
        return candidates

"""The parts of an Index. Each is loaded, or fitted from the parts before it, when it is first asked for."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import numpy as np

from cobid.account.accounts import Accounts
from cobid.account.log import query_log
from cobid.account.memory import Memory
from cobid.account.network import Network
from cobid.account.profile import stated
from cobid.cobidding.classes import Classes
from cobid.cobidding.similarity import FEWEST_NEAREST, Similarity
from cobid.core.arrays import Array
from cobid.core.parts import Part
from cobid.core.progress import task
from cobid.index.store import Stored
from cobid.options.profile import Profile
from cobid.options.similar import IDBS_THRESHOLD, SimilarOptions
from cobid.reports.tables import Tables
from cobid.suggest.demand import Demand
from cobid.suggest.filter import Screen
from cobid.suggest.harvested import Harvest
from cobid.suggest.judgement import Judgement
from cobid.suggest.markers import Markers
from cobid.suggest.ranker.ranker import Ranker
from cobid.suggest.ranker.signals import Signals
from cobid.suggest.ranker.training import holdout_examples
from cobid.suggest.variants import Variants
from cobid.suggest.wording.vocabulary import Vocabulary
from cobid.suggest.wording.word_index import WordIndex
from cobid.text import Language, detect_language, language_of

if TYPE_CHECKING:
    from cobid.competitors import Market

P = TypeVar("P", bound=Part)
_PROFILES_KEPT = 4


@dataclass(frozen=True)
class StoredProfile(Part):
    values: dict[str, Any]


@dataclass(frozen=True)
class StoredLanguage(Part):
    """The language by which the terms were stemmed."""

    code: str

    @property
    def language(self) -> Language:
        return language_of(self.code)


@dataclass
class _Declared(Generic[P]):
    fit: Callable[["Parts"], P]
    version: int
    after: tuple[str, ...]
    judges: bool
    kind: str | None

    def __get__(self, parts: "Parts", _owner: type) -> P:
        return cast(P, parts.get(self.fit.__name__))


_DECLARED: dict[str, _Declared[Any]] = {}


def part(
    version: int, *after: str, judges: bool = False, kind: str | None = None
) -> Callable[[Callable[["Parts"], P]], _Declared[P]]:
    """Declare a part by the method that fits it.

    Raise `version` when its fields or their meaning change. A stored part is then refitted from the index's tables, and
    so is each part that names it in `after`. One that `judges` the account reads the profile and the memory too.
    `kind` names a class that is imported only when it is needed.
    """

    def declare(fit: Callable[["Parts"], P]) -> _Declared[P]:
        _DECLARED[fit.__name__] = _Declared(fit, version, after, judges, kind)
        return _DECLARED[fit.__name__]

    return declare


class Parts:
    def __init__(self, stored: Stored | None = None, profile: Profile | None = None, **ready: Part) -> None:
        if profile is None:
            kept = stored is not None and "profile/values.json" in stored
            profile = Profile(**stored.part("profile", StoredProfile).values) if stored and kept else Profile()
        self.stored, self.profile, self._ready = stored, profile, ready
        self._locks = {name: threading.Lock() for name in ("tables", *_DECLARED)}
        self.memory = Memory()
        self._base: Parts | None = None
        self._in_demand: tuple[float, Array] | None = None
        self._under = lru_cache(_PROFILES_KEPT)(self._derived)

    def under(self, profile: Profile, memory: Memory | None = None) -> "Parts":
        """The same data under another profile, or with a review folder's memory. Unchanged parts are shared."""
        if memory:
            return self._derived(profile, memory)
        return self if profile == self.profile else self._under(profile, self.memory)

    def _derived(self, profile: Profile, memory: Memory) -> "Parts":
        parts = Parts(self.stored, profile)
        parts._base, parts.memory = self, memory
        return parts

    def get(self, name: str) -> Part:
        if name not in self._ready:
            with self._locks[name]:
                if name not in self._ready:
                    self._ready[name] = self._make(name)
        return self._ready[name]

    def has(self, *names: str) -> bool:
        """Whether these parts are in memory already."""
        return all(name in self._ready for name in names)

    def _make(self, name: str) -> Part:
        if self._base is not None and self._base.versions.get(name) == self.versions.get(name):
            return self._base.get(name)
        if name == "tables":
            return Tables() if self.stored is None else self.stored.part(name, Tables)
        declared = _DECLARED[name]
        if self.stored is not None and self.stored.versions.get(name) == self.versions[name]:
            kind = resolve_name(declared.kind) if declared.kind else declared.fit.__annotations__["return"]
            return cast(Part, self.stored.part(name, kind))
        return cast(Part, declared.fit(self))

    @cached_property
    def versions(self) -> dict[str, str]:
        """A digest of all that each part depends on, apart from the tables."""
        versions: dict[str, str] = {}
        judged_by = stated(self.profile), id(self.memory) if self.memory else None
        for name, one in _DECLARED.items():
            facts = (
                one.version,
                [versions[other] for other in one.after],
                one.judges and judged_by,
                name == "language" and self.profile.language,
            )
            versions[name] = blake2b(repr(facts).encode(), digest_size=8).hexdigest()
        return versions

    def all(self) -> dict[str, Part]:
        return {name: self.get(name) for name in self._locks} | {"profile": StoredProfile(stated(self.profile))}

    @property
    def tables(self) -> Tables:
        return cast(Tables, self.get("tables"))

    @cached_property
    def accounts(self) -> Accounts:
        return Accounts(self.tables, self.profile, self.memory)

    @part(1)
    def network(self) -> Network:
        return Network.fit(self.tables)

    @part(1, "network")
    def classes(self) -> Classes:
        return Classes.fit(self.network.sets, len(self.network.terms))

    @part(2, "classes")
    def idbs(self) -> Similarity:
        return Similarity.idbs(self.classes)

    @part(2, "classes")
    def first_order(self) -> Similarity:
        return Similarity.first_order(self.classes)

    @part(1, "network")
    def screen(self) -> Screen:
        return Screen.fit(self.network, self.tables)

    @part(1, "network")
    def demand(self) -> Demand:
        return Demand.fit(self.network)

    @part(1, "network")
    def language(self) -> StoredLanguage:
        return StoredLanguage(self.profile.language or detect_language(self.network.terms.texts).code)

    @part(1, "screen", "language")
    def variants(self) -> Variants:
        return Variants.fit(self.network.terms.texts, self.screen.taken, self.language.code)

    @part(3, "language")
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.fit(self.network.terms.texts, self.language.code)

    @part(1, "vocabulary")
    def word_index(self) -> WordIndex:
        return WordIndex.fit(self.vocabulary, self.network.popularity())

    @part(1, "vocabulary")
    def markers(self) -> Markers:
        return Markers.fit(self.network, self.vocabulary.phrases.words)

    @part(1, "network", judges=True)
    def judgement(self) -> Judgement:
        return Judgement.fit(self.accounts, self.network)

    @part(1, "network", judges=True)
    def harvest(self) -> Harvest:
        return Harvest.fit(self.accounts, self.network)

    @part(1, "idbs", "word_index", "variants")
    def ranker(self) -> Ranker:
        signals, variants = self.signals, self.variants
        with task("Learning from your ad groups"):
            return Ranker.stored().refitted(holdout_examples(self.network, signals, variants.of_term))

    @part(5, kind="cobid.competitors:Market")
    def market(self) -> "Market":
        from cobid.competitors import Market

        return Market.fit(query_log(self.tables))

    @cached_property
    def signals(self) -> Signals:
        if self._base is not None and self._base.versions["ranker"] == self.versions["ranker"]:
            return self._base.signals
        return Signals(self.network.sets, self.classes, self.idbs, self.vocabulary, self.word_index)

    def similarity(self, options: SimilarOptions) -> Similarity:
        """IDBS with each keyword's `top` nearest. The stored part serves where it has them."""
        usual = options.threshold == IDBS_THRESHOLD and options.pmi_floor == 0
        at_hand = self.has("idbs") or self.stored is not None or options.top <= FEWEST_NEAREST
        if usual and at_hand and not 0 < self.idbs.most < options.top:
            return self.idbs
        return Similarity.idbs(self.classes, options.threshold, options.pmi_floor, options.top)

    def in_demand(self, min_impressions: float) -> Array:
        """1 for each term that is in demand. The last answer is kept, as it takes time by the number of terms."""
        last = self._in_demand
        if last is None or last[0] != min_impressions:
            last = self._in_demand = min_impressions, self.demand.wanted_terms(min_impressions).astype(np.float32)
        return last[1]

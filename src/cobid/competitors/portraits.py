"""All that the ranker knows about each name, in a form that is quick to compare."""

from dataclasses import dataclass, fields

import numpy as np

from cobid.competitors.contexts import AFTER, WORDS, Contexts
from cobid.competitors.log import Log
from cobid.competitors.matrices import Matrix, axes_of, unit
from cobid.competitors.names import Names
from cobid.core.arrays import Array, Lists
from cobid.core.parts import Part

_MEANINGS, _TRADES = 96, 16  # dimensions
_MANNERS = ("before", "after", "with", "first", "last", "alone", "rest")


@dataclass(frozen=True)
class Portraits(Part):
    """One row per name. The vectors have unit length."""

    meaning: Array  # the mean of its associates' word vectors, so that `_ drill` is like `_ saw`
    sequel: Array  # the same for the words that follow it
    trade: Array  # its associates along the few axes that tell the log's brands apart
    manner: Array  # its traits, against those of the log's brands
    topics: Array
    brand: Array  # the chance that it is one
    noun: Array  # how like a product's name it is
    queries: Array
    volume: Array
    core: Array  # the root of its rarest word
    tail: Array  # the root of a phrase's last word, or -1

    def __getitem__(self, rows: Array) -> "Portraits":
        return Portraits(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Lens(Part):
    """What turns contexts and traits into a portrait, for the log's names and for any other seed alike."""

    words: Array  # a vector for each context of kind WORDS
    after: Array  # the row of `words` for each context of kind AFTER
    trades: Array
    centre: Array
    spread: Array

    @classmethod
    def fit(
        cls, log: Log, names: Names, contexts: Contexts, rows: Matrix, traits: dict[str, Array], brand: Array
    ) -> "Lens":
        queries, bags = names.queries.sizes(), rows[:, contexts.span(WORDS)]
        single = (names.words.sizes() == 1) & (queries > 2)
        axes = axes_of(bags, np.log(queries) * single, _MEANINGS)
        own = unit(bags[np.flatnonzero(single)] @ axes)
        words = np.zeros((len(axes) + 1, axes.shape[1]), np.float32)  # the last row gathers words without a column
        column = contexts.column(WORDS, log.root[names.words.items[names.words.starts[:-1][single]]])
        np.add.at(words, column, (own - own.sum(axis=0) / max(len(own), 1)) * queries[single, None])
        words = (unit(words) + 0.7 * np.vstack([unit(axes), words[-1:]]))[:-1]
        manners, share = _manners(traits), brand / (brand.sum() + 1e-9)
        centre = share @ manners
        spread = np.sqrt(share @ (manners - centre) ** 2) + 0.05
        trades = axes_of(bags, np.sqrt(brand) * np.log(queries), _TRADES)
        return cls(words, contexts.column(WORDS, contexts.roots(AFTER)), trades, centre, spread)

    def portray(
        self,
        log: Log,
        contexts: Contexts,
        rows: Matrix,
        words: Lists,
        traits: dict[str, Array],
        **known: Array,
    ) -> Portraits:
        """`known` gives `brand`, `topics`, `queries` and `volume`."""
        bags, after = rows[:, contexts.span(WORDS)], rows[:, contexts.span(AFTER)]
        followers = np.unique(after.indices)
        followers = followers[self.after[followers] >= 0]
        rarest_first = np.lexsort((log.frequency(words.items), words.rows()))
        return Portraits(
            meaning=unit(bags @ self.words),
            sequel=unit(after[:, followers] @ self.words[self.after[followers]]),
            trade=unit(bags @ self.trades),
            manner=unit(np.clip((_manners(traits) - self.centre) / self.spread, -3, 3)),
            noun=_noun(log, words, traits),
            core=log.root[words.items[rarest_first[words.starts[:-1]]]],
            tail=np.where(words.sizes() > 1, log.root[words.items[words.starts[1:] - 1]], -1),
            **known,
        )


def _noun(log: Log, words: Lists, traits: dict[str, Array]) -> Array:
    """A product's name ends its queries, has a singular and a plural, and holds no filler, number or place."""
    head, tail = (
        1 - traits[f"{end} number"] - traits[f"{end} model"] - traits[f"{end} region"] for end in ("head", "tail")
    )
    whole = np.bincount(words.rows(), log.filler[words.items], len(words)) == 0
    inflected = np.where(traits["phrase"], traits["tail inflected"], traits["head inflected"]) > 0
    plain = head * tail * whole * (1 - traits["everyday"]) * (1 - traits["tail modifier"])
    return np.asarray(np.minimum(2 * traits["last"], 1) * plain * np.where(inflected, 1, 0.6), np.float32)


def _manners(traits: dict[str, Array]) -> Array:
    return np.column_stack([values for trait, values in traits.items() if trait.startswith(_MANNERS)])

"""What suggestions are wanted for: ad groups of the data, new ads, or a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cobid.account.network import Network
from cobid.core.arrays import Array, Lists, offsets
from cobid.core.errors import CobidError, as_texts
from cobid.text import normalise

MOST_KEYWORDS = 200_000
MOST_CHARACTERS = 200_000
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?;])\s|[\n。！？|•]")
_WORDS_IN_A_PIECE = 40


@dataclass(frozen=True)
class Targets:
    group: Array  # each ad's group, or -1 for a new ad
    seeds: Lists  # each ad's seeds as terms, or -1 for a phrase that the data lacks
    typed: list[str] | None = None  # the text of each seed, if the user gave them
    is_text: bool = False  # the seeds are pieces of prose, not keywords

    @classmethod
    def of_groups(cls, network: Network, groups: Array) -> "Targets":
        return cls(groups, network.seeds.take(groups))

    @classmethod
    def of_keywords(cls, network: Network, ads: Sequence[Sequence[str]], group: int = -1) -> "Targets":
        rows = [sorted({normalise(keyword) for keyword in _checked(ad)} - {""}) for ad in ads]
        typed = [keyword for row in rows for keyword in row]
        seeds = Lists(offsets(np.array([len(row) for row in rows], np.int64)), network.terms.find(typed))
        return cls(np.full(len(rows), group), seeds, typed)

    @classmethod
    def of_text(cls, text: str, group: int = -1) -> "Targets":
        """A title is one seed. Longer copy is one for each sentence."""
        if len(text) > MOST_CHARACTERS:
            raise CobidError(f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. Cut it.")
        sentences = [text] if len(text.split()) <= _WORDS_IN_A_PIECE and len(text) < 300 else _SENTENCE_END.split(text)
        pieces = [
            " ".join(found[start : start + _WORDS_IN_A_PIECE])
            for found in (normalise(sentence).split() for sentence in sentences)
            for start in range(0, len(found), _WORDS_IN_A_PIECE)
        ]
        return cls(np.array([group]), Lists.from_rows([[-1] * len(pieces)]), pieces, is_text=True)

    def __len__(self) -> int:
        return len(self.group)

    def take(self, ads: Array) -> "Targets":
        if len(ads) == len(self) == 1:
            return self
        typed = self.typed
        if typed is not None:
            typed = [typed[at] for at in Lists.from_ranges(self.seeds.starts[ads], self.seeds.sizes()[ads]).items]
        return Targets(self.group[ads], self.seeds.take(ads), typed, self.is_text)

    def texts(self, network: Network, places: Array) -> pl.Series:
        """The seeds at `places` of `seeds.items`."""
        if self.typed is not None:
            return pl.Series([self.typed[at] for at in places.tolist()], dtype=pl.String)
        return network.terms.texts.gather(self.seeds.items[places])

    def lookup(self, by_group: Array) -> Array:
        """Each ad's value of an array by ad group, or -1 for a new ad."""
        values = np.full(len(self), -1, np.int64)
        values[self.group >= 0] = by_group[self.group[self.group >= 0]]
        return values


def select_groups(network: Network, ad_groups: Sequence[str], campaigns: Sequence[str]) -> Array:
    """The ad groups with one of these names or ids, in one of these campaigns. No names means all."""
    groups = network.groups.with_row_index("group")
    for column, names in (("campaign", campaigns), ("ad_group", ad_groups)):
        if not names:
            continue
        exact = [name for name in names if name in groups[column]]
        loose = [name.strip().lower() for name in names if name not in exact]
        spellings = pl.concat([groups[column].str.to_lowercase(), groups[f"{column}_id"]])
        if missing := [name for name in loose if name not in spellings]:
            raise CobidError(_unknown(column.replace("_", " "), missing[0], groups[column].drop_nulls().unique()))
        named = pl.col(column).is_in(exact) | pl.col(column).str.to_lowercase().is_in(loose)
        groups = groups.filter(named | pl.col(f"{column}_id").is_in(loose))
    return groups["group"].to_numpy().astype(np.int64)


def _unknown(what: str, name: str, names: pl.Series) -> str:
    from rapidfuzz import process, utils

    nearest = process.extract(name, names.sort().to_list(), limit=3, processor=utils.default_process)
    hint = f"The nearest: {', '.join(repr(found[0]) for found in nearest)}." if nearest else "The data names none."
    return f"There is no {what} {name!r}. {hint}"


def _checked(keywords: Sequence[str]) -> Sequence[str]:
    keywords = as_texts("keywords", keywords)
    if len(keywords) > MOST_KEYWORDS:
        raise CobidError(f"An ad has {len(keywords):,} keywords, and the limit is {MOST_KEYWORDS:,}. Split it.")
    if any(len(keyword) > MOST_CHARACTERS for keyword in keywords):
        raise CobidError(f"A keyword may have at most {MOST_CHARACTERS:,} characters.")
    return keywords

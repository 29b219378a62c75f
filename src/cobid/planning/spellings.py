"""Other spellings of the business's own words: `vice` for `vise`, `tyres` for `tires`."""

import re
from collections import defaultdict
from functools import lru_cache

from cobid.planning.wording import Run, Runs, words_in
from cobid.text import Language

# Letters that one word is written with in either way, within a language or between its countries.
_EITHER_WAY = [
    (re.compile(one), other)
    for one, other in [
        *(("s$", ""), ("ph", "f"), ("c(?=[eiy])|z", "s"), ("k|que$", "c"), ("ey$", "ay"), ("y", "i"), ("ll", "l")),
        *(("(?<=..)our", "or"), ("oul", "ol"), ("(?<=[bt])re$", "er"), ("[ao]e", "e"), ("gue$", "g")),
        *(("leri$", "lri"), ("nium$", "num"), ("mme$", "m"), ("aught", "aft")),
    ]
]
_SHORTEST = 4
_SAME_USE = 0.5  # of the phrases that have the other spelling


class Spellings:
    """Words that are spelt alike may be two words, as `rice` and `rise` are, so the files must use them alike too."""

    def __init__(self, own: frozenset[str], searched: list[Run], language: Language) -> None:
        self._stem = stem = language.stem
        self._own = set(map(stem, own))
        by_sound = {_sound(word): word for word in sorted(own) if len(word) >= _SHORTEST}
        self._meant = {
            word: by_sound[_sound(word)]
            for word in set().union(*searched)
            if _sound(word) in by_sound and stem(word) not in self._own
        }
        spelt = {stem(word) for pair in self._meant.items() for word in pair}
        company: dict[str, list[set[str]]] = defaultdict(list)
        for phrase in searched if spelt else []:
            for one in spelt & (stems := set(map(stem, phrase))):
                company[one] += [stems - {one}] * (len(stems) > 1)
        self._always = set[str]()
        for word, meant in self._meant.items():
            usual, others = self._own.union(*company[stem(meant)]), company[stem(word)]
            if sum(map(usual.issuperset, others)) >= _SAME_USE * max(len(others), 1):
                self._always.add(word)

    def respelt(self, built: Runs) -> Runs:
        """Beside a word of the business's, the other spelling counts even where most phrases mean something else."""
        if self._meant.keys().isdisjoint(said := words_in(built)):
            return built
        in_trade = not self._own.isdisjoint(map(self._stem, said))
        meant = {word: self._meant[word] for word in said if word in (self._meant if in_trade else self._always)}
        return [(tuple(meant.get(word, word) for word in run), attached) for run, attached in built]


@lru_cache(maxsize=1 << 16)
def _sound(word: str) -> str:
    for one, other in _EITHER_WAY:
        word = one.sub(other, word)
    return word

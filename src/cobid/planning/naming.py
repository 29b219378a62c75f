"""A name for each ad group, in the words of its keywords."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count

import polars as pl

from cobid.planning.wording import is_content
from cobid.text import Language
from cobid.text.tokenise import words

_TYPICAL = 0.45  # the share of a group's keywords that must have a word for it to belong in the name


def group_names(rows: pl.DataFrame, language: Language, taken: Iterable[str] = ()) -> pl.Series:
    """The name of the group of each `label, keyword, name, place`, given the most searched first.

    No two names differ only in letter case, plurals or word order, and none is named after another's keyword.
    """

    def assorted(column: str) -> pl.Expr:
        values = pl.col(column).drop_nulls()
        return (values.len() > 0.7 * pl.len()) & (values.unique_counts().max() < _TYPICAL * pl.len())

    kind = pl.when(assorted("place")).then(pl.lit(" (Places)")).when(assorted("name")).then(pl.lit(" (Brands)"))
    groups = rows.group_by("label", maintain_order=True).agg("keyword", kind=kind.otherwise(pl.lit("")))
    owner = {keyword.casefold(): label for keyword, label in rows.select("keyword", "label").iter_rows()}
    owner |= {name.casefold(): None for name in taken}
    names, alike = {}, set()
    for label, keywords, suffix in groups.iter_rows():
        options = (name + suffix for name in _names(keywords, language))
        names[label] = next(
            name
            for name in options
            if owner.get(name.casefold(), label) == label and _gist(name, language) not in alike
        )
        alike.add(_gist(names[label], language))
        owner[names[label].casefold()] = label
    return rows["label"].replace_strict(names, return_dtype=pl.String).alias("ad_group")


def _gist(name: str, language: Language) -> tuple[str, ...]:
    return tuple(sorted(map(language.stem, name.casefold().split())))


def _names(keywords: list[str], language: Language) -> Iterator[str]:
    """The keyword that has the group's typical words and the fewest others, cut down to those; then the next best."""

    def stems(text: str) -> set[str]:
        said = (word for word in words(text) if is_content(word, language))
        return {language.stem(part) for word in said for part in language.parts(word)}

    has = {keyword: stems(keyword) for keyword in keywords}
    uses = Counter(stem for found in has.values() for stem in found)
    typical = {stem: times / len(keywords) - _TYPICAL for stem, times in uses.items()}
    spelt = Counter(word for keyword in keywords for word in keyword.split())

    def rank(keyword: str) -> tuple[bool, float, int, int]:
        pieces = keyword.split()
        return (
            len(pieces) == 2 and not all(map(stems, pieces)),  # a small word there is mostly a slip: `are rug`
            -round(sum(typical[stem] for stem in sorted(has[keyword])), 6),
            len(pieces),
            -sum(map(spelt.__getitem__, pieces)),
        )

    ranked = sorted(keywords, key=rank)
    forms = {word: (frozenset(stems(word)), len(words(word))) for word in spelt}  # `over-ear` is no form of `ear`
    commonest = {forms[word]: word for word, _ in reversed(spelt.most_common())}
    pieces = [commonest[forms[word]] if stems(word) else word for word in ranked[0].split()]
    wanted = [at for at, piece in enumerate(pieces) if any(typical.get(stem, -1) >= 0 for stem in stems(piece))]
    if wanted and len(wanted) < len(has[ranked[0]]):
        yield _titled(" ".join(pieces[wanted[0] : wanted[-1] + 1]), language)
    yield _titled(" ".join(pieces), language)
    yield from (_titled(keyword, language) for keyword in ranked)
    yield from (f"{_titled(ranked[0], language)} {number}" for number in count(2))


def _titled(text: str, language: Language) -> str:
    return " ".join(
        word if at and word in language.filler else word[0].upper() + word[1:] for at, word in enumerate(text.split())
    )

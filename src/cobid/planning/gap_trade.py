"""Whether a phrase from outside is about what the account sells.

`suggest` says which ad group a phrase is most like, and takes for granted that it is of the trade. A rival's keywords
need not be: `coffee table` is worded like `coffee maker`. So a phrase must say a thing that a keyword says, and should
not go on to name another. Nor may it rest on words that the rivals' list mostly uses in another sense: `solar system`.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import polars as pl

from cobid.account.account import Account, per_account
from cobid.planning.wording import Run, head_of, runs
from cobid.terms.intents import intents_of
from cobid.terms.meanings import meanings
from cobid.terms.places import places_of
from cobid.text import normalise

NOT_BUYING = {
    "support": "a customer's search for a login or for support",
    "jobs": "a search for a job",
    "free": "a search for something free",
    "do-it-yourself": "a search for how to do it oneself",
    "research": "a question, not a search to buy",
}
# What is left of a phrase's fit when its head is new to the account: after a whole keyword, and otherwise.
_AFTER_A_KEYWORD, _ANOTHER_THING = 0.6, 0.25
_ANCHORS = 0.3  # the share of its keywords in which a word must be the anchor, to stand for the trade
_LONGEST_KEYWORD = 3  # words; a longer one is found by its pairs of words
_MANY_PHRASES, _UNUSUAL = 10, 0.2  # see `_in_another_sense`


@dataclass(frozen=True)
class _Trade:
    """The account's wording, as stems."""

    keywords: set[frozenset[str]]
    anchors: set[str]  # of each keyword, the word that the most keywords have: `solar` in `solar tax credit`
    pairs: set[frozenset[str]]  # a keyword's anchor with another of its words
    known: set[str]  # also from the searches that converted, or that were clicked in several wordings


def trade_fit(account: Account, texts: pl.Series) -> pl.DataFrame:
    """For each text, `trade` from 0 to 1, and `stray`: the word, if any, by which it names a thing that is new."""
    trade, language = _trade(account), account.language
    found: list[tuple[float, str | None]] = []
    builds = _builds(account, texts)
    said = [frozenset(language.stem(word) for run in built for word in run) for built in builds]
    ambiguous = _in_another_sense(said, trade)
    for built, stems in zip(builds, said, strict=True):
        if not (known := stems & trade.known):
            found.append((0.0, None))
            continue
        head = head_of(built[0], language)
        sizes = range(1, _LONGEST_KEYWORD + 1)
        subsets = [frozenset(some) for size in sizes for some in combinations(sorted(known)[:12], size)]
        longest = max((len(some) for some in subsets if some in trade.keywords), default=0)
        anchored = known & trade.anchors and (longest or known == stems or not trade.pairs.isdisjoint(subsets))
        stray = None if language.stem(head) in known else head
        share = 1 if stray is None else _AFTER_A_KEYWORD if longest > 1 else _ANOTHER_THING
        unclear = ambiguous.intersection(subsets)
        # `solar system financing` is made clear by `solar financing`, if all its words are known.
        if unclear and not (known == stems and any(len(one) > 1 for one in trade.keywords & {*subsets} - unclear)):
            share *= _ANOTHER_THING
        found.append((share * (len(known) / len(stems)) ** 0.5, stray) if anchored or longest > 1 else (0.0, None))
    return pl.DataFrame(found, {"trade": pl.Float64, "stray": pl.String}, orient="row")


def _in_another_sense(said: list[frozenset[str]], trade: _Trade) -> set[frozenset[str]]:
    """The account's pairs of words that these phrases put among new words far more often than its own keywords do."""

    def shares_in(words: set[str], phrases: set[frozenset[str]]) -> dict[frozenset[str], float]:
        inside = defaultdict(list)
        for stems in phrases:
            for pair in trade.pairs.intersection(map(frozenset, combinations(stems & trade.known, 2))):
                inside[pair].append(stems <= words)
        return {pair: fmean(found) for pair, found in inside.items() if len(found) >= _MANY_PHRASES}

    # A word that only one keyword has would be new to the others, so a small account expects many new words.
    spread = Counter(one for keyword in trade.keywords for one in keyword)
    usual = shares_in({one for one, times in spread.items() if times > 1}, trade.keywords)
    return {pair for pair, share in shares_in(trade.known, {*said}).items() if share < _UNUSUAL * usual.get(pair, 0)}


def _builds(account: Account, texts: pl.Series) -> list[list[Run]]:
    """Each text's runs of words, without numbers and the words that name a place or an intent."""
    asides = zip(
        intents_of(texts, account.language)["intent_words"], places_of(account, texts)["place_words"], strict=True
    )
    builds = []
    for text, aside in zip(texts, asides, strict=True):
        apart = " ".join(filter(None, aside)).split()
        bare = (tuple(w for w in run if w not in apart and not w.isdigit()) for run, _ in runs(text, account.language))
        builds.append([run for run in bare if run])
    return builds


@per_account
def _trade(account: Account) -> _Trade:
    stem, sold = account.language.stem, pl.Series(map(normalise, account.profile.sells), dtype=pl.String)
    wanted = meanings(account).filter(pl.col("unwanted").is_null(), pl.col("kind") != "off topic")["text"].implode()
    clicked = account.searches.filter(pl.col("clicks") > 0, pl.col("query").is_in(wanted))["query"].unique().sort()
    offers = pl.concat([account.all_keywords["text"], account.converted["text"], sold]).unique().sort()
    keywords = {frozenset(stem(word) for run in built for word in run) for built in _builds(account, offers) if built}
    spread = Counter(one for keyword in keywords for one in keyword)
    anchored = [(max(keyword, key=lambda one: (spread[one], one)), keyword) for keyword in keywords]
    pairs = {frozenset((anchor, other)) for anchor, keyword in anchored for other in keyword - {anchor}}
    uses = Counter(one for built in _builds(account, clicked) for one in {stem(word) for run in built for word in run})
    known = {*spread, *(one for one, count in uses.items() if count > 1)}
    anchors = Counter(anchor for anchor, _ in anchored)
    return _Trade(keywords, {one for one, times in anchors.items() if times >= _ANCHORS * spread[one]}, pairs, known)

"""What a business offers, as a few short phrases: its seed keywords, and the key phrases of its description."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.planning.cross_encoder import passages
from cobid.planning.embeddings import embeddings
from cobid.planning.lead_ins import clauses, without_lead_ins
from cobid.planning.model import sentence_model, unit
from cobid.planning.spellings import Spellings
from cobid.planning.verbs import verbs_in, without_verbs
from cobid.planning.wording import MENDS, Run, Runs, content_words, head_of, runs, words_in
from cobid.terms.kinds.words import word_classes
from cobid.text import Language

_LONGEST, _MOST_OFFERS = 3, 40
# A key phrase's strength is its likeness to the description, as a share of the best one's, times its weight.
# It needs less the plainer the text is that it is sold.
_SOLD, _LISTED, _WEAKEST, _STRONG = 0.15, 0.3, 0.4, 0.75
_LATER = 0.85
_TOO_COMMON, _DESCRIBES = 4.9, 0.6  # a Zipf frequency, and the chance of being a modifier
_ALIKE, _A_THING = 0.6, 0.5
_READING = "Reading about the business"
# The verb before what is sold is no part of it.
_SELLING = re.compile(
    r"\b(?:(?:sell|offer|make|provide|handle|stock|ship|manufacture|include)s?|(?:sell|offer|provid|includ)ing|buy"
    r"|discover|installs|builds|delivers"
    r"|(?:(?<=store )|(?<=shop )|(?<=retailer )|(?<=business )|(?<=company )|(?<=ist ))"  # not `soap making kits`
    r"(?:mak|carry|stock|supply|deliver)ing"
    r"|you(?:['’]ll| will| can) find|range has|^(?:find|book|compare|order|shop)"
    r"|(?:with|use|try) our|we (?:also )?(?:supply|find|carry(?! on)|do|build|have|design|create|craft|weave|produce"
    r"|import|deliver|run)(?! and )) "
)
# Nor is praise, the verb after it, or the seller: `affordable dog treats made with meat`, `a rug shop`.
_NO_PART = re.compile(
    r"\b(?:(?:cheap|affordable|discount|best|top|premium|(?:high.)?quality|professional|local|trusted|online)(?= )"
    r"|made to (?:measure|order)|small business|\w+[ -](?:run|owned)(?= )"
    r"|(?:made|built|\w{3,}[^e]ed)(?= (?:with|from|by|in|to|for|against|on) )"
    r"|(?:shop|store|boutique|showroom|dealer(?:ship)?|retailer|wholesaler|distributor|manufacturer|broker|company"
    r"|specialist|supplier|installer(?= of))(?= (?:in|with|for|of) | ?[.,:]|$)|"
    r"(?:too|as well|(?<=s )(?:fast|today|now))(?=[.,!]|$))"
)
_ACROSS = re.compile(r"\b(?:across|throughout)\b")  # a place follows
_FITTING = re.compile(r"\b(?:(?:that|which|to) fits?|compatible with)\b")  # what follows is not sold
# Each thing in the list after one of these verbs is mended, and not sold.
_MENDED = re.compile(
    r"(?:\b(?:we|to|also|our (?:\w+ )?\w+(?:ers|ians|ics)) |(?<!, )\band (?=fix)|^)"
    r"(?:service and |install and )?(?:fix|repair|mend)(?:(?:, \w+)*,? (?:and|&) \w+)? ([^.:;]+)"
)
_MAKES = re.compile(r" (?:of|from|by) (?:all|any|every)\b.*")
_VERB_AFTER = re.compile(r"(?<=\ws) (?:keep|make|help|let|turn|give|bring|come|last|work|stay|save|protect)\b")
# What any firm says of itself. A description that says `free shipping` does not sell shipping.
_SHOP_TALK = [
    *("free shipping", "fast delivery", "free trial", "free quote", "best prices", "special offer", "same day service"),
    *("family owned", "years of experience", "licensed and insured", "high quality", "money back guarantee"),
    *("customer reviews", "contact us", "book now", "sign up", "privacy policy", "accept cookies", "big brands"),
    "nationwide delivery",
]


@dataclass(frozen=True)
class Offer:
    words: Run
    strength: float
    """How surely the business sells it, from 0 to 1."""
    source: Literal["seed", "stated", "piece"]
    """Given `garage door openers`, that is stated and `door openers` is a piece."""
    run: Run
    """The run of the description that it is taken from."""
    tied: tuple[Run, ...] = ()
    """What prepositions tie to that run: `kids` in `water bottles for kids`."""

    @property
    def after(self) -> Run:
        return sum(self.tied, ())

    @property
    def stated(self) -> bool:
        return self.source != "piece"

    @property
    def text(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Business:
    offers: list[Offer]
    """The seeds, and then the strongest first."""
    words: frozenset[str]
    """Those of the sentences that name an offer. `wall` in `wipe the wall first` says nothing of what is sold."""
    embedding: Array
    """Of all that was said."""
    passages: list[Run]
    """The seeds and the sentences that name an offer, in pieces that the cross-encoder can read."""
    spellings: Spellings
    stems: set[str]
    """Those of the offers' words."""

    def shares_a_word(self, built: Runs, language: Language) -> bool:
        return not self.stems.isdisjoint(map(language.stem, words_in(built)))

    def offered_among(self, texts: pl.Series, language: Language) -> pl.Series:
        """Those of the normalised texts that begin with a word of an offer, or with one like it."""
        offered = pl.Series(sorted({word for offer in self.offers for word in offer.words}), dtype=pl.String)
        if texts.is_empty() or offered.is_empty():
            return texts.clear()
        firsts = texts.str.split(" ").list.first()
        these, those = np.split(embeddings(pl.concat([firsts, offered]), language, _READING), [len(texts)])
        return texts.filter((these @ those.T).max(axis=1) >= _ALIKE)


def business_of(
    sentences: Mapping[str, float], seeds: Sequence[str], searched: list[Run], language: Language
) -> Business:
    """`searched` has the content words of each real phrase, the most searched first."""
    read = {text: _read(text, weight > 1, language) for text, weight in sentences.items()}
    said = {text: words_in(sentence.built) for text, sentence in read.items()}
    said |= {seed: content_words(seed, language) for seed in seeds}
    weights = np.array([sentences.get(text, 4) * min(len(words), 9) ** 0.5 for text, words in said.items()], np.float32)
    whole = unit(weights @ embeddings(pl.Series(list(said)), language, _READING))
    offers = {said[seed]: Offer(said[seed], 1, "seed", said[seed]) for seed in seeds if said[seed]}
    own = frozenset[str]().union(*said.values())
    spellings = Spellings(own, searched, language)
    searched = [words_in(spellings.respelt([(run, "")])) for run in searched]
    found = [*_key_phrases(_candidates([*read.values()], searched, language), whole, language)]
    if not found and not offers:  # the product may follow a preposition after all: `light your yard with lanterns`
        loose = [one._replace(built=[(run, "") for run, _ in one.built]) for one in read.values()]
        found = [*_key_phrases(_candidates(loose, searched, language), whole, language)]
    if not found and not offers:  # nobody may search in the description's words: `wristwatches`
        found = [*_key_phrases(_candidates([*read.values()], [*said.values()], language), whole, language)]
    for offer in _without_makes(found, language):
        offers.setdefault(offer.words, offer)
    offered = {language.stem(word) for words in offers for word in words}
    naming = {text: words for text, words in said.items() if not offered.isdisjoint(map(language.stem, words))}
    read_as = passages({text: sentences[text] for text in sentences if text in naming} or sentences, seeds, language)
    return Business(list(offers.values()), frozenset().union(*naming.values()), whole, read_as, spellings, offered)


def _without_makes(offers: list[Offer], language: Language) -> list[Offer]:
    """A repairer that lists `LG, Bosch and Miele` does not sell them. One word is its offer only if it is a thing."""
    if not any(MENDS.match(word) for offer in offers for word in offer.words[1:]):
        return offers
    things = word_classes(pl.Series([offer.text for offer in offers]), language)["is_thing"] >= _A_THING
    return [offer for offer, thing in zip(offers, things, strict=True) if thing or len(offer.words) > 1]


class _Sentence(NamedTuple):
    built: Runs
    weight: float
    selling: bool
    verbs: frozenset[str]
    """What the business does, which is no offer without the thing that it is done to."""


def _read(text: str, prominent: bool, language: Language) -> _Sentence:
    # An English verb may stay, since it is searched for as it is written: `repair boilers` finds `boiler repair`.
    rest, mended = _MENDED.subn(_as_repairs, without_lead_ins(text, language))
    verbs = verbs_in(text, language).union(["repair"] * mended)
    rest = rest if language.code == "en" else without_verbs(rest, language)
    selling = rest != text or bool(_SELLING.search(text))
    weight = 1 if prominent or selling else _LATER
    return _Sentence(_things_in(rest, language), weight, selling, verbs)


def _as_repairs(found: re.Match[str]) -> str:
    """`we fix fridges and ovens` is `: fridges repair, ovens repair`. An item that is not a plural is left as it is."""
    items = re.split(r",? (?:and|or|&) |, ", _MAKES.sub("", found[1]))
    return ": " + ", ".join(re.sub(r"^(?!all |any )(.*?\w\w[^s\W]s)\b", r"\1 repair", item) for item in items)


def _things_in(sentence: str, language: Language) -> Runs:
    """Its runs, each naming a thing in full: `kitchen and bathroom faucets` has `kitchen faucets`."""
    rest = _ACROSS.sub("in", _FITTING.sub("for", _VERB_AFTER.sub(":", sentence)))
    rest = _NO_PART.sub("", _SELLING.sub(":", rest))
    built = [run for clause in clauses(rest, language) for run in runs(clause, language)]
    # From the right, so that a head is handed down a whole list: `washer, dryer and fridge repair`.
    shared: Run = ()
    for at, ((one, attached), (other, _)) in reversed([*enumerate(pairwise(built))]):
        joint = ",? (?:and|or|&) " + "|, " * bool(shared)
        joined = re.search(rf"{re.escape(one[-1])}(?<!s)(?:{joint}){re.escape(other[0])}", sentence)
        in_a_list = bool(shared)
        needs_a_head = len(one) == 1 or one[-1].endswith("ed") or MENDS.match(other[-1])
        shared = (shared or other[1:]) if joined and needs_a_head else ()
        if shared and not in_a_list:
            word, first, last = embeddings(pl.Series([one[-1], other[0], shared[-1]]), language, _READING)
            shared = shared if word @ first > word @ last - 0.15 else ()  # not `divorce and child custody`
        built[at] = (*one, *shared), attached
    return built


@dataclass
class _Candidate:
    words: Run
    run: Run
    """The shortest run that has it."""
    tied: tuple[Run, ...]
    real: bool
    """Whether some real phrase has it."""
    weight: float = 0
    longest: bool = False
    """Whether it is the longest piece of its run that has the head, and that some real phrase has."""
    sold: bool = False
    """Whether a sentence says outright that it is sold."""


def _candidates(sentences: list[_Sentence], searched: list[Run], language: Language) -> list[_Candidate]:
    """Each piece of a run that some real phrase has, and each short run that is said to be sold."""

    def stems(run: Run) -> frozenset[str]:
        return frozenset(map(language.stem, run))

    known = frozenset().union(*(stems(words_in(built)) for built, *_ in sentences))
    shared = {stems(run) & known for run in searched}
    found: dict[frozenset[str], _Candidate] = {}
    for built, weight, selling, verbs in sentences:
        # What follows a preposition only describes the thing: `boho styles` in `decorations in boho styles`.
        for number, run in ((number, run) for number, (run, attached) in enumerate(built) if not attached):
            head, longest = head_of(run, language), True
            later = dropwhile(lambda one: not one[1], built[number:])
            tied = tuple(words for words, _ in takewhile(itemgetter(1), later))
            for piece in [run[at : at + size] for size in range(_LONGEST, 0, -1) for at in range(len(run) - size + 1)]:
                names_a_thing = (len(piece) > 1 or head in piece) and not verbs.issuperset(piece)
                real = any(map(stems(piece).issubset, shared))
                if names_a_thing and (real or (selling and piece == run and len(run) > 1 and language.code == "en")):
                    candidate = found.setdefault(stems(piece), _Candidate(piece, run, tied, real))
                    candidate.weight = max(candidate.weight, weight)
                    candidate.run = min(candidate.run, run, key=len)
                    candidate.sold |= selling and piece == run
                    if head in piece and longest and real:
                        candidate.longest, longest = True, False
    return list(found.values())


def _key_phrases(candidates: list[_Candidate], whole: Array, language: Language) -> Iterator[Offer]:
    """The candidates that are most like the whole description, as in KeyBERT (Grootendorst 2020)."""
    if not candidates:
        return
    strengths = _strengths(candidates, whole, language).tolist()
    every = sorted({word for one in candidates for word in (*one.run, *one.words)})
    likeness = dict(zip(every, (embeddings(pl.Series(every), language, _READING) @ whole).tolist(), strict=True))
    for strength, one in sorted(zip(strengths, candidates, strict=True), key=lambda pair: -pair[0])[:_MOST_OFFERS]:
        alone, entire = len(one.words) == 1, len(one.words) == len(one.run)
        if alone and one.words[0] != max(one.run, key=likeness.__getitem__):
            continue  # `repair` of `boiler repair`
        listed = entire and one.weight == 1
        if strength >= (_SOLD if one.sold else _LISTED if listed else _WEAKEST if one.longest else _STRONG):
            kinds = sum(len(other.words) == 2 and other.longest and one.words[0] in other.words for other in candidates)
            stated = entire or (kinds > 1 if alone else one.longest)  # `faucets`, if two kinds of them are sold
            strength = max(strength, _STRONG * (listed and not alone))
            yield Offer(one.words, strength, "stated" if stated else "piece", one.run, one.tied)


def _strengths(candidates: list[_Candidate], whole: Array, language: Language) -> Array:
    texts = pl.Series([" ".join(one.words) for one in candidates])
    vectors, talk = np.split(embeddings(pl.concat([texts, pl.Series(_SHOP_TALK)]), language, _READING), [len(texts)])
    likeness = vectors @ whole
    likeness *= (vectors @ talk.T).max(axis=1) < np.maximum(likeness + 0.1, 0.62)
    # Where the model cannot read the words, their likeness says little, and their place in the text must decide.
    read = min(sentence_model().reads(sorted({word for one in candidates for word in one.words})).mean() / 0.8, 1) ** 2
    best = likeness.max(where=[one.real for one in candidates], initial=0.3)
    strengths: Array = read * np.minimum(likeness / best, 1) + (1 - read) * 0.75
    strengths *= [one.weight for one in candidates]
    strengths /= max(strengths.max(), 0.7)
    # One word alone is no offer if it is very common, or only describes a thing, as `waterproof` does.
    describes = word_classes(texts, language)["is_modifier"] >= _DESCRIBES
    vague = ~texts.str.contains(" ") & ((language.frequencies(texts) >= _TOO_COMMON) | describes)
    strengths[vague.to_numpy() & (strengths < strengths.max())] = 0
    return strengths

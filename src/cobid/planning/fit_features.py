"""What speaks against a phrase's being a search for one of the business's offers.

Each phrase is held against one offer. It gets a row for itself, one for each word that it adds to the offer, and one
for each telling word of the business's that it lacks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import log

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.planning.embeddings import embeddings
from cobid.planning.offers import Business, Offer
from cobid.planning.usage import Usage
from cobid.planning.vocabulary import Vocabulary
from cobid.planning.wording import FOR, WITH, Run, Runs, denies, head_of, words_in
from cobid.text import Language
from cobid.text.tokenise import words

_TELLING = 3  # of the business's words, those most like the whole
_ALIKE = 0.5  # the cosine from which two words are of one kind, as `french` and `spanish` are
_FAR, _PARAPHRASE, _IN_DOUBT = 0.4, 0.66, 0.77  # cosines between a phrase and an offer
_OF_LACKING = "salience", "sold", "offered", "is_modifier", "is_thing", "like_general", "like_audience"
_DOING = "Finding what fits"
_Row = dict[str, float | str]


@dataclass(frozen=True)
class Phrase:
    text: str
    built: Runs
    intent: str
    intent_words: list[str]
    place_words: list[str]


@dataclass(frozen=True)
class Match:
    """A phrase beside its offer."""

    phrase: Phrase
    offer: Offer
    head: str
    """Of the offer."""
    stems: frozenset[str]
    core: Run
    vector: Array
    core_vector: Array
    added: list[str]
    missing: list[str]
    in_order: bool


def _pieces(run: Run) -> list[Run]:
    """What is left when one word is dropped."""
    return [piece for piece in combinations(run, len(run) - 1) if piece]


class Comparison:
    def __init__(self, phrases: list[Runs], business: Business, language: Language) -> None:
        """`phrases` are all that will be judged. Those that share a word with an offer show how words are used."""
        self._offers, self._whole, self._language = business.offers, business.embedding, language
        related = [built for built in phrases if business.shares_a_word(built, language)]
        self._usage = Usage(related, business.offers, language)
        self._words = Vocabulary(business, set().union(*map(words_in, phrases)), self._usage, language)
        forms = ((one.words, one.run, one.run + one.after, *_pieces(one.words)) for one in business.offers)
        runs = sorted(set[Run]().union(*forms))
        self._embedded = dict(zip(runs, embeddings(pl.Series(map(" ".join, runs)), language, _DOING), strict=True))
        self._vectors = np.array([self._embedded[offer.words] for offer in business.offers])
        self._stems = [self._words.stems(offer.words) for offer in business.offers]
        self._aptest = max(float((self._vectors @ self._whole).max()), 0.1)
        by_salience = sorted(business.words, key=lambda word: (-self._words.salience[word], word))
        self._own = {language.stem(word): word for word in by_salience}

    def matches(self, phrases: list[Phrase]) -> list[Match]:
        """Each with the likest and surest offer, of those that it holds if it holds any."""
        cores = [self._words.core(words_in(one.built), one.intent_words + one.place_words) for one in phrases]
        texts = pl.Series(sorted({*map(" ".join, cores), *(one.text for one in phrases)}))
        vector = dict(zip(texts, embeddings(texts, self._language, _DOING), strict=True))
        stem, offers, found = self._language.stem, self._offers, []
        heads = [head_of(offer.words, self._language) for offer in offers]
        for phrase, core in zip(phrases, cores, strict=True):
            stems, core_vector = self._words.stems(said := words_in(phrase.built)), vector[" ".join(core)]
            claims = [
                one.strength / 2
                + 0.3 * (stem(head) in stems)
                + (has <= stems) * (1 + 0.3 * one.stated + 0.2 * len(has))
                for one, head, has in zip(offers, heads, self._stems, strict=True)
            ]
            at = int((self._vectors @ core_vector + claims).argmax())
            added = [word for word in said if stem(word) not in self._stems[at]]
            missing = [word for word in offers[at].words if stem(word) not in stems]
            order = [stem(word) for word in said if word not in added]
            in_order = order == [stem(word) for word in offers[at].words if word not in missing]
            vectors = vector[phrase.text], core_vector
            found.append(Match(phrase, offers[at], heads[at], stems, core, *vectors, added, missing, in_order))
        return found

    def features(self, matches: list[Match]) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Those of each phrase, and those of the rows, each of which has the number of its `phrase` and any `word`."""
        table, blank = self._words.table, dict.fromkeys(("is_added", "added_own", "added_follows_for"), 0)
        tables = [pl.DataFrame({"phrase": range(len(matches)), "word": None, "is_whole": 1, **blank})]
        for name, describe, facts in (
            ("added", self._added, table),
            ("lacking", self._lacking, table["word", *_OF_LACKING]),
        ):
            rows = [row | {"phrase": number} for number, match in enumerate(matches) for row in describe(match)]
            if rows:
                found = pl.DataFrame(rows, infer_schema_length=None).join(facts, "word", maintain_order="left")
                features = pl.exclude("phrase", "word").cast(pl.Float32).name.prefix(f"{name}_")
                tables.append(found.select("phrase", "word", features, pl.lit(1).alias(f"is_{name}")))
        whole = pl.DataFrame(list(map(self._whole_phrase, matches)), infer_schema_length=None)
        return whole.cast(pl.Float32), pl.concat(tables, how="diagonal_relaxed").fill_null(0)

    def stray(self, match: Match) -> str | None:
        """The word that stands in for an offer's key and is another of its kind: `french` in `french classes`."""
        strange, key = [word for word in match.core if word not in self._words.own], self._key(match)
        # In a language of compounds the word may be part of one, and the model does not know its synonyms.
        if self._language.grammar.joints or len(match.offer.words) == 1 or len(strange) != 1 or match.missing != [key]:
            return None
        alike = _ALIKE <= self._words.likeness(strange[0], [key])[0] < _IN_DOUBT
        # A word that is ever searched beside a whole offer may be one of its sizes, kinds or parts.
        beside = any(self._usage.having([*strange, *offer.words]) for offer in self._offers if len(offer.words) > 1)
        apart = _FAR <= match.core_vector @ self._embedded[match.offer.words] < _IN_DOUBT
        return strange[0] if alike and apart and not beside else None

    def _key(self, match: Match) -> str:
        """The offer's word that says most of the business: `spanish` in `spanish classes`."""
        # A lone seed is about equally like each of its words, so there the head needs a clear lead.
        head = match.head if match.offer.source == "seed" else None
        return max(match.offer.words, key=lambda word: self._words.salience[word] - 0.12 * (word == head))

    def _home(self, match: Match) -> int:
        """The number of the phrase's run that has the offer's head, or else most of the offer."""
        head, offer = self._language.stem(match.head), self._words.stems(match.offer.words)
        has = [self._words.stems(run) for run, _ in match.phrase.built]
        return max(range(len(has)), key=lambda at: (head in has[at], len(offer & has[at])))

    def _wanted(self, match: Match) -> str:
        """The word that says what is wanted: `case` in `red case with lanyard`."""
        first, *_ = (kept for run, _ in match.phrase.built if (kept := [word for word in run if word in match.core]))
        return head_of(tuple(first), self._language)

    def _whole_phrase(self, match: Match) -> dict[str, float]:
        phrase, offer, known, usage = match.phrase, match.offer, self._words, self._usage
        offered, stems, core = self._embedded[offer.words], known.stems(offer.words), match.core_vector
        swaps = np.min([(1, 1), *(known.likeness(word, match.added) for word in match.missing)], axis=0)
        weights = {stem: max(known.salience[word], 0) ** 3 for stem, word in self._own.items()}
        home, wanted, longer = self._home(match), self._wanted(match), usage.having(match.core)
        lead = min((float(core @ (offered - self._embedded[piece])) for piece in _pieces(offer.words)), default=0)
        strange = [word for word in match.core if word not in known.own]
        swapped = bool(match.missing) and len(strange) <= len(match.missing) and self._key(match) not in match.missing
        reworded = swapped * bool(strange)
        # `iphone case`, from `phone cases for iphone`, but not `crocs shoes`, from `shoe charms for crocs`
        recombined = not strange and len(match.core) > 1 and wanted in known.sold
        aside = not offer.stated or (len(stems) > 1 and next(iter(self._own)) not in match.stems)
        uses = [len(match.stems & known.stems(run)) / len(run) for run in offer.tied]
        return {
            "seed": offer.source == "seed",
            "stated": offer.stated,
            "one_word_offer": len(stems) == 1,
            "offer_is_headless": match.head != head_of(offer.run, self._language),
            "holds": not match.missing,
            "missing": len(match.missing) / len(stems),
            "lacks_head": match.head in match.missing,
            "lacks_key": self._key(match) in match.missing,
            # `dish drying stand`, for `dish drying rack`
            "like_swap": swaps[0],
            "near_swap": swaps[1],
            "like_business": match.vector @ self._whole / self._aptest,
            "core_like_business": core @ self._whole / self._aptest,
            "like_offer": match.vector @ offered,
            "core_like_offer": core @ offered,
            "like_run": match.vector @ self._embedded[offer.run],
            "like_clause": match.vector @ self._embedded[offer.run + offer.after],
            # `spanish tutor` is closer to `spanish classes` than to either word.
            "lead_over_pieces": 4 * lead,
            "reworded": reworded,
            "paraphrase": reworded * (core @ offered >= _PARAPHRASE and lead > 0),
            "same_meaning": reworded * 8 * max(core @ offered - _PARAPHRASE, 0),
            "synonym": reworded * 2 * swaps.max(),
            "other_key": bool(strange) and self._key(match) in match.missing,
            # `private piano lessons`, for a language school's `private lessons`
            "vague": bool(strange) and len(set(offer.words) - known.general) <= 1 and aside,
            "names_no_product": match.head in match.missing and wanted in known.offered - known.sold,
            "recombined": recombined,
            "recombined_with_use": recombined and 1 in uses,
            "short_form": swapped and not strange and wanted in known.sold,
            "covers": sum(weights.get(stem, 0) for stem in match.stems) / max(sum(weights.values()), 0.1),
            "names_a_use": max(uses, default=0),
            # `samsung galaxy s25 case`, for `cases for samsung galaxy buds`
            "names_another_use": len(uses) == 1 and uses[0] < 1 and not known.own.issuperset(match.added),
            "words": min(len(match.stems), 8),
            "core_words": min(len(match.core), 6),
            "strange_words": min(len(strange), 4),
            "one_word": len(match.stems) == 1,
            "stop_words": min(sum(word in self._language.stop_words for word in words(phrase.text)), 4),
            "asks": phrase.intent == "research",
            "shops": phrase.intent not in ("research", "buying"),
            "has_place": bool(phrase.place_words),
            "denies": denies(phrase.text),
            # `case with lanyard` asks for a case.
            "offer_is_attached": bool(phrase.built[home][1]),
            "offer_is_later": home > 0,
            "wants_what_is_sold": wanted in known.sold,
            "wanted_like_head": known.likeness(wanted, [match.head])[0],
            "in_order": match.in_order,
            "in_one_run": stems <= known.stems(phrase.built[home][0]),
            # `z flip 6 case`, where the files have `z flip 6 phone case`
            "longer_ones_hold": 3 * usage.share(longer) * bool(match.missing),
            "wider": log((longer.bit_count() + 1) / (usage.having(offer.words).bit_count() + 1)),
        }

    def _added(self, match: Match) -> Iterator[_Row]:
        known, phrase, home, wanted = self._words, match.phrase, self._home(match), self._wanted(match)
        for number, (run, preposition) in enumerate(phrase.built):
            inside = [at for at, word in enumerate(run) if word not in match.added]
            for at, word in ((at, word) for at, word in enumerate(run) if word in match.added):
                like_head, near_head = known.likeness(word, [match.head])
                after_offer = number == home and at > max(inside, default=at)
                yield {
                    "word": word,
                    "is_a_place": word in phrase.place_words,
                    "is_an_intent": word in phrase.intent_words,
                    "like_head": like_head,
                    "near_head": near_head,
                    "like_missing": known.likeness(word, match.missing)[0],
                    "like_offer": float(known.vector[word] @ self._embedded[match.offer.words]),
                    "like_phrase": float(known.vector[word] @ match.vector),
                    "over_head": float((known.vector[word] - known.vector[match.head]) @ match.vector),
                    "attached": bool(preposition),
                    "after_for": preposition in FOR,
                    "after_with": preposition in WITH,
                    "heads_its_run": word == head_of(run, self._language),
                    "after_offer": after_offer,
                    # `stair railing`, for a maker of stairs
                    "another_thing": word == wanted and word not in known.sold and word not in phrase.place_words,
                    "ends_compound": after_offer and bool(self._language.grammar.joints),
                    "just_before_offer": at + 1 in inside,
                    "wanted": word == wanted,
                    "first": number == at == 0,
                    "earlier_run": number < home,
                    "later_run": number > home and not preposition,
                }

    def _lacking(self, match: Match) -> Iterator[_Row]:
        known, offer, usage, stem = self._words, match.offer, self._usage, self._language.stem
        after = sorted(known.own.intersection(offer.after), key=lambda word: (-known.salience[word], word))
        telling = (*[*self._own.values()][:_TELLING], *after[:_TELLING], *offer.run, *offer.words)
        strange = [word for word in match.added if word not in known.own and word not in match.phrase.place_words]
        met = any(known.stems(run) <= match.stems for run in offer.tied)
        for word in {stem(word): word for word in telling if stem(word) not in match.stems}.values():
            like_swap, near_swap = known.likeness(word, strange)
            # `christmas`, if no other decorations are sold
            always = all(stem(word) in known.stems(one.run) for one in self._offers if match.head in one.run)
            above = max(known.salience[word] - known.salience[match.head] + 0.2, 0)
            yield {
                "word": word,
                "in_offer": word in offer.words,
                "in_run": word in offer.run and word not in offer.words,
                "follows_run": word in offer.after,
                "always_said": always,
                "defining": always * above * (1 - usage.share(usage.having(match.core), word)),
                "unmet_use": (word in offer.after) * 2 * max(known.salience[word] - 0.4, 0) * (not met),
                "is_head": word == match.head,
                "over_head": known.salience[word] - known.salience[match.head],
                "like_head": known.likeness(word, [match.head])[0],
                "like_phrase": float(known.vector[word] @ match.vector),
                "lost": float(known.vector[word] @ (self._embedded[offer.words] - match.vector)),
                "like_swap": like_swap,
                "near_swap": near_swap,
                "usual_with_head": usage.share(usage.having([match.head]), word),
                "usual_with_offer": usage.share(usage.having(offer.words), word),
                "usual_with_core": usage.share(usage.having(match.core), word),
                "usual_with_added": min((usage.share(usage.having([one]), word) for one in strange), default=0),
            }

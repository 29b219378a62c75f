"""The business's offers as the files put them: with their paraphrases, and without a category that is too wide."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from cobid.core.arrays import Array
from cobid.planning.offers import Business, Offer
from cobid.planning.vocabulary import Vocabulary
from cobid.planning.wording import Run, head_of

_PARAPHRASE, _SYNONYM = 0.66, 0.89  # cosines between a phrase and an offer
_LEAD, _LEAD_IF_UNFAMILIAR = 0.02, 0.1  # how much closer it must be to the offer than to any piece of that
_STANDS_IN = 0.4  # the cosine between a new word and the one that it replaces
_SURE = 0.75  # the strength that an offer needs, to be reworded
_AS_APT = 0.8  # of the offer's own likeness to the business
_COMMONER = 3  # how many times as many phrases may hold a paraphrase as hold its offer
_CATEGORY, _NICHE = 0.5, 0.2  # shares of the phrases that hold an offer


def pieces(words: Run) -> list[Run]:
    """What is left when one word is dropped."""
    return [piece for piece in combinations(words, len(words) - 1) if piece]


def offers_in(
    cores: list[Run], total: int, business: Business, words: Vocabulary, vector: Mapping[Run, Array]
) -> list[Offer]:
    """`cores` are of the phrases, among the `total`, that share a word with an offer. `vector` has `pieces` too."""
    said = [words.stems(core) for core in cores]
    offers = [offer for offer in business.offers if not _is_category(offer, business.offers, said, total, words)]
    short = [core for core in dict.fromkeys(cores) if 1 < len(core) == len(words.stems(core)) <= 3]
    return [*offers, *_paraphrases(offers, short, said, business.embedding, words, vector)]


def _is_category(offer: Offer, offers: list[Offer], said: list[frozenset[str]], total: int, words: Vocabulary) -> bool:
    """Whether the files are about it, and the business only about a niche: `ai tools`, and `ai writing tools`."""
    stems = words.stems(offer.words)
    holding = [has for has in said if stems <= has]
    if offer.source == "seed" or len(holding) < _CATEGORY * total:
        return False
    general = words.stems(words.general)
    niches = (words.stems(other.words) for other in offers if other.strength >= offer.strength + 0.07)
    return any(
        stems < niche and niche - stems - general and sum(niche <= has for has in holding) < _NICHE * len(holding)
        for niche in niches
    )


def _paraphrases(
    offers: list[Offer],
    cores: list[Run],
    said: list[frozenset[str]],
    whole: Array,
    words: Vocabulary,
    vector: Mapping[Run, Array],
) -> Iterator[Offer]:
    """Short phrases that are closer to a whole offer than to any piece of it: `spanish tutor`, `auto insurance`."""
    taken = [words.stems(offer.words) for offer in offers if len(offer.words) > 1]
    heads = words.stems(head_of(offer.words, words.language) for offer in offers)
    qualifiers = words.stems(words.offered) - heads  # `crocs shoes` is no paraphrase of `shoe charms`
    vectors = np.array([vector[core] for core in cores]).reshape(len(cores), len(whole))
    for offer in offers:
        if len(offer.words) == 1 or offer.strength < _SURE:
            continue
        stems, key = words.stems(offer.words), words.language.stem(words.key(offer))
        likeness = vectors @ vector[offer.words]
        leads = likeness - np.max([vectors @ vector[piece] for piece in pieces(offer.words)], axis=0)
        seed = offer.source == "seed"  # seeds are all that is known of the business, so less is asked
        as_apt = seed | (vectors @ whole >= _AS_APT * (vector[offer.words] @ whole))
        for at in np.flatnonzero((likeness >= _PARAPHRASE) & (leads >= _LEAD) & as_apt):
            has = words.stems(core := cores[at])
            new = [word for word in core if words.language.stem(word) not in stems]
            if not 0 < len(new) <= len(stems - has) or any(other <= has for other in taken):
                continue
            own = words.used.issuperset(new)  # `iphone case`, from `phone cases for iphone`
            if own and words.language.stem(head_of(core, words.language)) in qualifiers:
                continue
            if sum(map(has.issubset, said)) > _COMMONER * (sum(map(stems.issubset, said)) + 10):
                continue  # `solar panels` is the whole trade, and no paraphrase of `solar battery`
            dropped = np.array([words.vector[word] for word in offer.words if words.language.stem(word) not in has])
            stands_in = all((dropped @ words.vector[word]).max() >= _STANDS_IN for word in new)
            familiar = own or stands_in or leads[at] >= _LEAD_IF_UNFAMILIAR
            if familiar and (key in has or likeness[at] >= _SYNONYM):
                taken.append(has)
                yield Offer(core, offer.strength * float(likeness[at]), "pieced together" if own else "reworded")

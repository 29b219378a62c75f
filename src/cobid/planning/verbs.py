"""The verbs by which a description says what the business does: `rent` in `we rent out storage units`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from cobid.planning.wording import content_words
from cobid.text import Language


@dataclass(frozen=True)
class _Clause:
    """Each is a pattern for the words that may stand in one place of a clause."""

    we: str
    our: str
    staff: str
    """What `our` must go on to, since `our dog food` has no verb."""
    between: str
    """What may come between the subject and its verb."""
    conjunctions: str
    elsewhere: str = "(?!)"
    """A verb that shows itself in another way."""


_CLAUSES = {
    "en": _Clause(
        "we(?:['’](?:ll|d))?",
        "our",
        r"team|staff|crew|company|firm|business|shop|store|\w+(?:ers|ors|ists|ians|eys|ants|ents|erts|ics)",
        r"also|can|will|now|even|only|all|both|help you|\w+ to|(?!supply|apply)\w{3,}ly",
        "and|or|&",
        r"\w+(?= (?:out(?! of)|them)\b)",
    ),
    "de": _Clause(
        "wir", r"unser\w*", r"team|firma|\w*(?:betrieb|erei|eure|ler|ten|leute|arbeiter)", "auch", "und|oder|&"
    ),
    "nl": _Clause("wij|we", "ons|onze", r"team|bedrijf|winkel|\w+(?:ers|eurs|isten|mensen)", "ook", "en|of|&"),
    "fr": _Clause("nous", "notre|nos", r"équipes?|entreprise|société|atelier|\w+(?:eurs|iers|iens)", "vous", "et|ou|&"),
    "es": _Clause(
        "nosotros", r"nuestr\w+", r"equipo|empresa|tienda|taller|técnicos|\w+(?:ores|eros)", "también|te|le", "y|o"
    ),
    "pt": _Clause("nós", r"noss\w+", r"equip[ae]|empresa|loja|oficina|técnicos|\w+(?:ores|eiros)", "também", "e|ou"),
    "it": _Clause("noi", r"nostr\w+", r"team|squadra|azienda|ditta|negozio|tecnici|\w+(?:ori|isti)", "ti|vi", "e|o"),
}
# In a German or Dutch clause that opens with anything else, the verb comes before the subject: `dazu liefern wir`.
_INVERTING = "de", "nl"
# Where the verb's ending says `we`, the subject is mostly left out: `alquilamos trasteros`.
_WE_ENDING = re.compile(r"\b\w{2,}(?:amos|emos|imos|iamo)\b")
_INFINITIVE = re.compile(r"(?:[aeií]r|[aeir]re)$")


def verbs_in(sentence: str, language: Language) -> frozenset[str]:
    """But for any that the sentence also has as a noun: `paint` in `we paint walls with our own paint`."""
    rest = content_words(without_verbs(sentence, language), language)
    return frozenset(content_words(sentence, language)).difference(rest)


def without_verbs(sentence: str, language: Language) -> str:
    """The normalised sentence, with a colon in place of each."""
    if language.code not in _CLAUSES:
        return sentence
    rest = _pattern(language.code).sub(lambda found: f"{found['subject'] or ''}:", sentence)
    return _WE_ENDING.sub(lambda found: ":" if _is_verb(found[0], language) else found[0], rest)


@lru_cache
def _pattern(code: str) -> re.Pattern[str]:
    clause = _CLAUSES[code]
    subject = rf"{clause.we}|(?:{clause.our}) (?:\w+ ){{0,2}}?(?:{clause.staff})"
    verbs = rf"\w+(?:(?:, \w+)*,? (?:{clause.conjunctions}) \w+)?"  # `design, build and install`
    inverted = rf"(?!(?:{clause.conjunctions}) ){verbs} (?:{clause.we})" if code in _INVERTING else "(?!)"
    return re.compile(
        rf"\b(?:(?P<subject>{subject}) (?:(?:{clause.between}) )*{verbs}|{inverted}|{clause.elsewhere})\b"
    )


def _is_verb(word: str, language: Language) -> bool:
    """`prestamos` is, and `préstamos` is not."""
    from simplemma import lemmatize

    return language.code in ("es", "pt", "it") and bool(_INFINITIVE.search(lemmatize(word, language.code)))

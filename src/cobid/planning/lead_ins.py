"""Where a preposition leads in to what is sold, as in `experts in roofing`, and where its reach ends."""

import re
from functools import lru_cache

from cobid.planning.wording import prepositions
from cobid.text import Language

# Words for the seller, its skill or its range, each of which a preposition may follow.
_SELLERS = {
    "en": r"speciali[sz]\w+|specialists?|experts?|expertise|focus\w*|deals?|leaders?|range|selection|choice|collection"
    r"|store|shop|boutique|dealer|supplier|partner|source|help(?:s|ing)?(?: you(?: \w+)?)?"
    r"|(?:company|firm|agency|clinic|practice|studio|showroom)(?= with)"
    r"|(?:prices|savings?|save|discounts?)(?= on)|(?:represent|advis|assist)\w* (?:clients|you)"
    r"|choose|here|known|(?:come|turn) to us|call us",
    "de": r"\w*spezialist\w*|spezialisier\w+(?: uns)?|\w*expert\w+|profis?|\w*(?:betrieb|händler|handel|geschäft|shop)"
    r"|\w*partner|anbieter|hersteller|auswahl|sortiment|angebot",
    "nl": r"\w*specialist\w*|gespecialiseerd|experts?|\w*winkel|webshop|partner|leverancier|assortiment|keuze|aanbod",
    "fr": r"spécialis\w+|experte?s?|magasin|boutique|partenaire|gamme|choix|sélection",
    "es": r"especiali[sz]\w+|expert[oa]s?|líder(?:es)?|dedica\w+|tienda|gama|selección|variedad",
    "pt": r"especiali[sz]\w+|peritos?|líder(?:es)?|trabalhamos|loja|gama|seleção|variedade",
    "it": r"speciali[sz]\w+|espert[oiae]|leader|negozio|gamma|scelta|selezione",
}
_LEADING_IN = {
    "en": "in for with from on",
    "de": "für in im auf an von",
    "nl": "in voor aan van",
    "fr": "en dans pour",
    "es": "en para a",
    "pt": "em no na para com",
    "it": "in nel nella nei nelle per",
}
# The comma of `bowls for cats and dogs, and litter mats` ends a list. The last of `for cats, dogs, and birds` does not.
_AND = "(?:and|und|en|et|y|e)"
# A service of two words or more ends the reach of a place: `plumber in leeds, boiler repair`.
_AFTER_A_PLACE = re.compile(r"(\b(?:in|near|across|around|throughout) [^,:]+),(?= \w+ (?!(?:and|or|und|oder) )\w+)")
# Both ends of a range are sold: `everything from paint to brushes`.
_RANGE = re.compile(
    r"(?:^|\b(?:everything|anything|ranging) |(?<=s), )from (?!\W?\d|the |your )((?:[^ ,:]+ ){1,6}?)to "
)
_NEW_CLAUSE = re.compile(
    r"[:;–—]| - |\b(?:we|wir|wij|nous|plus|as well as|along with|together with|sowie|ainsi que|así como|bem como)\b"
    r"|(?:(?<=for rent)|(?<=for sale)|(?<=for hire))(?:,| and )"
)


def clauses(sentence: str, language: Language) -> list[str]:
    """The stretches of a normalised sentence, in each of which a preposition reaches to the end."""
    before = "|".join(sorted(prepositions(language))) or "(?!)"
    sentence = re.sub(rf"^((?:{before}) [^,]+),", r"\1:", sentence)  # `for 30 years, ...`
    sentence = _AFTER_A_PLACE.sub(r"\1:", sentence)
    return _NEW_CLAUSE.split(re.sub(rf"(\b(?:{before}) [^,]+), {_AND} ", r"\1: ", sentence))


def without_lead_ins(sentence: str, language: Language) -> str:
    """The normalised sentence, with a colon in place of each."""
    sentence = _RANGE.sub(r": \1, ", sentence)
    return _pattern(language).sub(": ", sentence) if language.code in _SELLERS else sentence


@lru_cache
def _pattern(language: Language) -> re.Pattern[str]:
    sellers, leading = _SELLERS[language.code], "|".join(_LEADING_IN[language.code].split())
    return re.compile(rf"\b(?:{sellers}) (?:{leading}) ")

"""What a description says that the business does not sell: `we don't do leases`."""

import re
from collections.abc import Mapping

import polars as pl

from cobid.planning.wording import Run, content_words, denies, runs
from cobid.text import Language
from cobid.text.tokenise import words

# What leads in to the things that are ruled out. A bare `no` counts only where a clause begins with it.
_DENYING = {
    "en": r"(?:we )?(?:(?:do|does|will) not|(?:don|doesn|won|can)['’]?t|cannot|never|no longer) (?:sell|do|carry|offer"
    r"|stock|repair|fix|service|handle|install|make|provide|supply|cover|teach|rent|work (?:on|with)|deal (?:in|with))"
    r"|^nothing for|^we(?:['’]re not| are not| aren['’]?t) an?"
    r"|except(?: for)?|excluding|but not|(?:^|(?<=, )|(?<=but ))no(?= \w+(?: \w+)?(?:,| or | and no |[.!]?$))",
    "de": r"keine[nmrs]?|kein|außer|ausser",
    "nl": r"geen|behalve",
    "fr": r"pas de|sauf",
    "es": r"no \w+mos|excepto",
    "pt": r"não \w+mos|exceto",
    "it": r"non \w+iamo|tranne|eccetto",
}
# German may name the things first: `zäune machen wir nicht`. That is read as `keine zäune`. It reaches back
# to a comma at most, as what comes before may be what is sold.
_DENIED_AFTER = re.compile(
    r"(?:^|(?<=, ))((?:(?!\bwir\b)[^.,;:!?])+?) \w+n wir (?:leider )?nicht(?: an| mehr)?(?=[.!]?$)"
)
_REACH = r" ((?:(?!\b(?:but|only|we|so|aber|nur|sondern|wir|maar|mais|pero|solo|mas|ma)\b| - )[^.;:!?()–—])+)"
_BETWEEN = re.compile(r",|\b(?:or|nor|and|oder|und|of|en|ou|et|ni|o|y|e|nem|né)\b")
_SAYS_NOTHING = {"no", "work", "jobs", "services", "products", "items"}  # `AC work` rules out `ac`
_LONGEST = 3


def without_denials(sentences: Mapping[str, float], language: Language) -> tuple[dict[str, float], list[Run]]:
    """The sentences less what they rule out, and the words that tell each such thing from what is sold."""
    if language.code not in _DENYING:
        return dict(sentences), []
    pattern = re.compile(rf"\b(?:{_DENYING[language.code]}){_REACH}")
    said = {_DENIED_AFTER.sub(r"keine \1", text): weight for text, weight in sentences.items()}
    rest = {left: weight for text, weight in said.items() if words(left := pattern.sub("", text))}
    if not rest:  # `no contract phones` is all that is said, and so is the product
        return dict(sentences), []
    own = {language.stem(word) for text in rest for word in content_words(text, language)}
    items = (item for text in said for found in pattern.findall(text) for item in _BETWEEN.split(found))
    things = (built[0][0] for item in items if (built := runs(item, language)) and len(built[0][0]) <= _LONGEST)
    telling = (tuple(w for w in thing if language.stem(w) not in own and w not in _SAYS_NOTHING) for thing in things)
    return rest, list(dict.fromkeys(filter(None, telling)))


def ruled_out(texts: pl.Series, denied: list[Run], language: Language) -> pl.Series:
    """The denied words that each text asks for, or null. `solar with no lease` asks for no lease."""
    stems = [(" ".join(thing), set(map(language.stem, thing))) for thing in denied]

    def first(text: str) -> str | None:
        said = set(map(language.stem, content_words(text, language)))
        found = next((thing for thing, needed in stems if needed <= said), None)
        return None if found and (denies(text) or "no" in words(text)) else found

    return pl.Series([first(text) if denied else None for text in texts], dtype=pl.String)

"""What each platform accepts as a keyword or a negative."""

from dataclasses import dataclass, replace

import polars as pl

from cobid.core.errors import require_choice
from cobid.platforms.personal import is_personal

_LETTERS = r"\p{L}\p{M}\p{N} "
_NO_SYMBOLS = r"[\p{Cc}\p{Extended_Pictographic}--©®™]"
ASIN = "b0[a-z0-9]{8}"


@dataclass(frozen=True)
class Platform:
    title: str
    characters: int
    words: int | None
    negative_phrase_words: int | None
    rejected: str | None
    """A pattern that finds the characters that the platform refuses in a keyword."""
    match_types: tuple[str, ...]
    negative_match_types: tuple[str, ...]
    keywords_per_ad_group: int
    negatives_per_place: int | None
    symbols: str
    """Punctuation that is part of a word when a negative is matched. The rest separates words."""
    keywords_download: str
    negatives_download: str
    blocks_plurals: bool = False
    blocks_misspellings: bool = False
    words_checked: int | None = None
    """How far into a query a negative is looked for."""


PLATFORMS = {
    "google": Platform(
        "Google Ads",
        characters=80,
        words=10,
        negative_phrase_words=10,
        rejected=rf"""[^{_LETTERS}#$&_\-"\[\]'’+./:・]""",
        match_types=("exact", "phrase", "broad"),
        negative_match_types=("exact", "phrase", "broad"),
        keywords_per_ad_group=20_000,
        negatives_per_place=10_000,
        symbols="&#+$*_'",
        keywords_download="the Search keywords report or a Google Ads Editor export",
        negatives_download="the Negative keywords report or a Google Ads Editor export",
        blocks_misspellings=True,
        words_checked=16,
    ),
    "microsoft": Platform(
        "Microsoft Advertising",
        characters=100,
        words=None,
        negative_phrase_words=None,
        rejected=_NO_SYMBOLS,
        match_types=("exact", "phrase", "broad"),
        negative_match_types=("exact", "phrase"),
        keywords_per_ad_group=20_000,
        negatives_per_place=20_000,
        symbols="'",
        keywords_download="the bulk download",
        negatives_download="the bulk download",
    ),
    "amazon": Platform(
        "Amazon Ads",
        characters=80,
        words=10,
        negative_phrase_words=4,
        # `-` and `+` stand only inside a word, and `.` only inside the text. A `/` would be dropped: 1/2 becomes 12.
        rejected=rf"[^{_LETTERS}&'’+.\-\[\]_®・]|(?:^| )[-+]|[-+](?: |$)|^\.|\.$",
        match_types=("exact", "phrase", "broad"),
        negative_match_types=("exact", "phrase"),
        keywords_per_ad_group=1_000,
        negatives_per_place=None,
        symbols="",
        keywords_download="the bulk operations download",
        negatives_download="the bulk operations download",
        blocks_plurals=True,
        blocks_misspellings=True,
    ),
    "apple": Platform(
        "Apple Ads",
        characters=80,  # not documented; the strictest of the others
        words=None,
        negative_phrase_words=None,
        rejected=_NO_SYMBOLS,
        match_types=("exact", "broad"),
        negative_match_types=("exact", "broad"),
        keywords_per_ad_group=5_000,
        negatives_per_place=5_000,
        symbols="&#+'",
        keywords_download="the keywords download",
        negatives_download="the negative keywords download",
    ),
}
_UNKNOWN = replace(PLATFORMS["google"], rejected=None)


def rules_of(platform: str | None) -> Platform:
    """Data from no known platform gets Google's rules, except those on characters."""
    if platform is None:
        return _UNKNOWN
    require_choice("platform", platform, PLATFORMS)
    return PLATFORMS[platform]


def is_asin(texts: pl.Series, platform: str | None = None) -> pl.Series:
    """Whether each normalised text is a product's Amazon number. A book's is its ISBN-10."""
    return texts.str.contains(f"^(?:{ASIN}|[0-9]{{9}}[0-9x])$" if platform == "amazon" else f"^{ASIN}$")


def holds_asin(texts: pl.Series) -> pl.Series:
    return texts.str.contains(f"(?:^|[^a-z0-9]){ASIN}(?:[^a-z0-9]|$)")


def unfit(texts: pl.Series, platform: str | None) -> pl.Series:
    """Whether each normalised text can never be suggested: the platform refuses it, or it is an ASIN or personal."""
    rules = rules_of(platform)
    found = (texts.str.len_chars() > rules.characters) | ~texts.str.contains(r"[\p{L}\p{N}]")
    if rules.words:
        found |= texts.str.count_matches(" ", literal=True) >= rules.words
    if rules.rejected:
        found |= texts.str.contains(rules.rejected)
    found |= holds_asin(texts) | is_asin(texts, platform)
    return (found | is_personal(texts)).fill_null(True)


def faults(text: pl.Expr, match_type: pl.Expr, platform: str | None, *, negative: bool) -> pl.Expr:
    """Why the platform would refuse each keyword or negative. Null where it would not."""
    rules = rules_of(platform)
    kinds = rules.negative_match_types if negative else rules.match_types
    noun = "negatives" if negative else "keywords"
    length, count = text.str.len_chars(), text.str.count_matches(" ", literal=True) + 1
    phrase = (match_type == "phrase") & negative
    most = pl.when(phrase).then(pl.lit(rules.negative_phrase_words, pl.Int64)).otherwise(pl.lit(rules.words, pl.Int64))
    allowed = text.str.replace_all("*", "a", literal=True) if negative and platform == "google" else text
    odd = allowed.str.extract(f"({rules.rejected})").str.strip_chars(" ") if rules.rejected else pl.lit(None, pl.String)
    return (
        pl.when(~text.str.contains(r"[\p{L}\p{N}]"))
        .then(pl.lit("it has no letter or digit"))
        .when(~match_type.is_in(kinds))
        .then(pl.format(f"{rules.title} has no {{}} match for {noun}; use {' or '.join(kinds)}", match_type))
        .when(length > rules.characters)
        .then(pl.format(f"it has {{}} characters, and {rules.title} allows {rules.characters}", length))
        .when(count > most)
        .then(pl.format(f"it has {{}} words, and {rules.title} allows {{}} with {{}} match", count, most, match_type))
        .when(odd.is_not_null())
        .then(pl.format(f"{rules.title} does not accept the character {{}} there", odd))
    )

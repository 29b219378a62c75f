"""What each platform accepts as a keyword or a negative."""

import polars as pl

from cobid.platforms.personal import is_personal
from cobid.platforms.records import rules_of

ASIN = "b0[a-z0-9]{8}"
EVERY_TARGET = "*"  # older reports name all the automatic targets of an ad group so
TARGET = r'^(?:\*|close-match|loose-match|substitutes|complements|[\w-]+ ?= ?".*)$'
# A search engine reads `-used` as "without used". In a negative it may drop any word after a minus, and so block more.
_OPERATOR = r"""(?:^| )(-[\p{L}"\[]\S*|site:\S*)"""
_OPERATOR_IN_NEGATIVE = r"(?:^| )(-\S*|site:\S*)"


def is_asin(texts: pl.Series, platform: str | None = None) -> pl.Series:
    """Whether each normalised text is a product's Amazon number. A book's is its ISBN-10."""
    return texts.str.contains(f"^(?:{ASIN}|[0-9]{{9}}[0-9x])$" if rules_of(platform).targets_products else f"^{ASIN}$")


def is_target(text: pl.Expr, platform: str | None) -> pl.Expr:
    """Whether each normalised text is a target: what Amazon bids on in place of a keyword.

    An automatic target is such as `close-match`, and a product target such as `asin="b0abcd1234"` or a category.
    """
    return text.str.contains(TARGET).fill_null(False) & rules_of(platform).targets_products


def targeted_asin(target: pl.Expr) -> pl.Expr:
    """The ASIN of each target such as `asin="B0ABCD1234"`, in lower case. Any other text gives null."""
    return target.str.extract(r'(?i)^asin ?= ?"([a-z0-9]{10})"$').str.to_lowercase()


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
    found |= texts.str.contains(_OPERATOR) | holds_asin(texts) | is_asin(texts, platform)
    return (found | is_personal(texts)).fill_null(True)


def faults(text: pl.Expr, match_type: pl.Expr, platform: str | None, *, negative: bool) -> pl.Expr:
    """Why the platform would refuse each keyword or negative. Null where it would not."""
    rules = rules_of(platform)
    kinds = rules.negative_match_types if negative else rules.match_types
    noun = "negatives" if negative else "keywords"
    length, count = text.str.len_chars(), text.str.count_matches(" ", literal=True) + 1
    phrase = (match_type == "phrase") & negative
    most = pl.when(phrase).then(pl.lit(rules.negative_phrase_words, pl.Int64)).otherwise(pl.lit(rules.words, pl.Int64))
    allowed = text.str.replace_all("*", "a", literal=True) if negative and rules.star_in_negatives else text
    odd = allowed.str.extract(f"({rules.rejected})").str.strip_chars(" ") if rules.rejected else pl.lit(None, pl.String)
    operator = text.str.extract(_OPERATOR_IN_NEGATIVE if negative else _OPERATOR)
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
        .when(operator.is_not_null())
        .then(pl.format("{} would be read as a search operator, and not as a word", operator))
    )

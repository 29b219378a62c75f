"""Phrases that hold a person's e-mail address, or a phone, card or account number.

Logs often turn punctuation into spaces, so a number is judged by the sizes of its groups of digits. Model and part
numbers, sizes, years and zip codes have other shapes. Where the shapes coincide, privacy wins.
"""

import re

import polars as pl

from cobid.platforms.records import PLATFORMS
from cobid.text.series import contains

MASK = "•••"
_EMAIL = (
    r"[\w.+-]@[\w-]*\p{L}{2}|\w ?@ ?[\w-]+ ?\. ?\p{L}{2}|\w at [\w-]+ dot (?:com|net|org)\b"
    r"|\w (?:at )?(?:gmail|hotmail|icloud|yahoo|aol|outlook)(?:\.| | dot )com\b"
    r"|\w ?[(\[]at[)\]] ?\w|\w%40[\w-]+\.\p{L}{2}|[\w.+-]@\d+\.\p{L}{2}"
)
_PART_OF_EMAIL = r"@|%40|[ .]com| dot |[(\[]at"  # quick to find, and in every match of _EMAIL
_WHOLE_ADDRESS = r"\S*[\w+-]@[\w-]+(?:\.[\w-]+)+\S*"
_WORDS_WITH_DIGITS = r"\S*\d\S*(?:[ ()./+-]+\S*\d\S*)*"
_WEBSITE = r"^(?:www|mail|my|https?)[ .](?:www )?\w+[ .]com\b[^@]*$"
_MANY_DIGITS = r"[0-9](?:[ ()./-]{0,3}[0-9]){6}"
_NUMBER = re.compile(r"(?<![a-z0-9])\+?[0-9]+(?:[ ()./-]{1,3}[0-9]+)*(?![a-z0-9])")
_CUE_WORDS = "call|called|calling|tel|telephone|telefon|teléfono|fax|whatsapp|ssn|passport|iban|acct|account"
_CUE = re.compile(
    rf"\b(?:{_CUE_WORDS}|social security|phone number|card number|(?:phone|cell|mobile)(?=\W*\d{{3}}\W))\b"
)
_GLUED = re.compile(rf"\b({_CUE_WORDS}|phone)(?=\d)|(?<=\d{{4}})(?=(?:x|ext)\d)")
_PRODUCT = re.compile(r"\b(?:parts?|model|sku|oem|isbn|upc|ean|mpn|item|p/?n|replacement)\b")
_IBAN = re.compile(r"\b[a-z]{2}\d{2} ?(?:[a-z]{4}|\d{4})(?: ?\d{4}){2,}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SHAPES = re.compile(
    r"(?<!\d)(?:"
    r"1?\d{3} \d{3} \d{4}|1?[2-9]\d\d [2-9]\d{6}|[2-9]\d\d[2-9]\d\d (?!19|20)\d{4}"  # North American phone
    r"|\d{3} \d\d (?!19[5-9]\d|20[0-3]\d)\d{4}|(?<=^)\d{3} \d{3} \d{3} \d\d$"  # US and Brazilian tax numbers
    r"|0[1-9](?: \d\d){4}|3\d{3} \d{6} \d{4,5}"  # French phone; American Express and Diners
    r")(?!\d)"
)
_COUNTRY = re.compile(r"(?:00)?(?:7|2[07]|3[0-469]|35\d|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-2]|97\d) ")


def is_personal(texts: pl.Series) -> pl.Series:
    """Whether each normalised text has an e-mail address, or a phone, card or similar number, or had one masked."""
    return _has_address(texts) | _has_number(texts) | contains(texts, MASK)


def masked(texts: pl.Series) -> pl.Series:
    """Normalised texts with `MASK` for each address or number: `jane@example.com tent` becomes `••• tent`.

    An address that is spelt out with spaces has no clear start, so its whole text goes.
    """
    rows = is_personal(texts).arg_true()
    if rows.is_empty():
        return texts
    found = texts.gather(rows)
    numbered, found = _has_number(found), found.str.replace_all(_WHOLE_ADDRESS, MASK)
    found = found.set(_has_address(found), MASK)
    return texts.clone().scatter(rows, found.str.replace_all(_WORDS_WITH_DIGITS, MASK).zip_with(numbered, found))


def without_personal(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """`rows` with those columns `masked`. Where the `platform` targets products, a book's number stays."""
    sellers = [name for name, rules in PLATFORMS.items() if rules.targets_products]
    sells = pl.col("platform").cast(pl.String).is_in(sellers) if "platform" in rows else pl.lit(False)
    return rows.with_columns(
        pl.when(sells & is_book(rows[name])).then(name).otherwise(masked(rows[name])).alias(name)
        for name in columns
        if rows[name].count()
    )


def is_book(texts: pl.Series) -> pl.Series:
    """Whether each text is an ISBN-10, by its check digit. Amazon uses that as a book's ASIN."""
    found = contains(texts, "^[0-9]{9}[0-9x]$")
    rows = found.arg_true()
    sums = (sum(place * "0123456789x".index(digit) for place, digit in enumerate(text, 1)) for text in texts[rows])
    return found.scatter(rows, pl.Series([total % 11 == 0 for total in sums], dtype=pl.Boolean))


def _has_address(texts: pl.Series) -> pl.Series:
    found = contains(texts, _PART_OF_EMAIL)
    if (rows := found.arg_true()).is_empty():
        return found
    return found.scatter(rows, texts[rows].str.contains(_EMAIL) & ~texts[rows].str.contains(_WEBSITE))


def _has_number(texts: pl.Series) -> pl.Series:
    found = contains(texts, _MANY_DIGITS)
    rows = found.arg_true()
    return found.scatter(rows, pl.Series([_has_personal_number(text) for text in texts.gather(rows)], dtype=pl.Boolean))


def _has_personal_number(text: str) -> bool:
    if _IBAN.search(text):
        return True
    text = _GLUED.sub(r"\1 ", text)
    cued, product = bool(_CUE.search(text)), bool(_PRODUCT.search(text))
    return any(_is_personal_number(number, cued, product) for number in _NUMBER.findall(text))


def _is_personal_number(number: str, cued: bool, product: bool) -> bool:
    groups = re.findall(r"\d+", number)
    spaced, digits = " ".join(groups), sum(map(len, groups))
    years = sum(bool(_YEAR.fullmatch(group)) for group in groups)
    if digits - 4 * years < 3 or digits < 7:
        return False
    if cued or number.startswith("+"):
        return True
    if max(map(len, groups)) >= 14 or (years < 3 and re.search(r"(?<!\d)[2-6]\d{3}(?: \d{4}){3}(?!\d)", spaced)):
        return True
    if _SHAPES.search(spaced):
        return True
    if product:
        return False
    if any(_is_unbroken_phone(group) for group in groups):
        return True
    if len(groups) == 1 or len(groups[-1]) < 3:
        return False
    national = spaced.startswith("0") and 10 <= digits <= 12 and [len(group) for group in groups] != [5, 5]
    return national or (bool(_COUNTRY.match(spaced)) and 11 <= digits <= 15 and not years)


def _is_unbroken_phone(digits: str) -> bool:
    if len(digits) in (12, 13):  # a barcode, if its check digit is right
        return sum(int(digit) * (3 if i % 2 else 1) for i, digit in enumerate(reversed(digits))) % 10 != 0
    return len(digits) == 11 or (len(digits) == 10 and digits[0] != "1")

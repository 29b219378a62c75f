"""What a searcher wants: to buy, to read up, to do it themselves, a job, support, or something for nothing."""

import re
from functools import cache

import polars as pl

from cobid.terms.intents.words import SHARED, WORDS
from cobid.text.languages import Language, unaccented

INTENTS = ("jobs", "support", "free", "do-it-yourself", "buying", "research")  # the first that fits a search wins
_PASTED = 16  # a search of this many words is a pasted product title
_GAP = r'[\s--[ ]]?!,;:"()¿¡^$'  # what stands for a space
_TYPED_AS = {"ä": "ae", "ö": "oe", "ü": "ue"}


def intents_of(texts: pl.Series, language: Language) -> pl.DataFrame:
    """`intent` and `intent_words` for each normalised text, in order.

    `intent_words` are the neighbouring words of the text that tell the intent, as `how to install` does. A search that
    tells nothing is `buying`, and has none.
    """
    spaced = "^ " + pl.col("text").str.replace_all(f"[{_GAP} ]{{2,}}|[{_GAP}]", " ").str.strip_chars() + " $"
    rows = texts.cast(pl.String).to_frame("text").select(whole=spaced).with_row_index()
    anything = "|".join(_pattern(language.code, intent) for intent in ("harmless", *INTENTS))
    rows = rows.filter(pl.col("whole").str.contains(anything))
    rest = pl.col("whole").str.replace_all(_pattern(language.code, "harmless"), " $$$$ ")
    rows = rows.with_columns(rest=pl.when(pl.col("whole").str.count_matches(" ") <= _PASTED).then(rest))
    told = rows.select(_telling(language.code, intent).alias(intent) for intent in INTENTS)
    first = pl.coalesce(pl.when(pl.col(intent).is_not_null()).then(pl.lit(intent)) for intent in INTENTS)
    blank = pl.repeat(None, len(texts), dtype=pl.String, eager=True)
    found = told.select(intent=first, intent_words=pl.coalesce(INTENTS).str.strip_chars(" $"))
    found = pl.DataFrame({column.name: blank.clone().scatter(rows["index"], column) for column in found})
    return found.with_columns(pl.col("intent").fill_null("buying"))


def _telling(code: str, intent: str) -> pl.Expr:
    """The part of a match that is in `<...>`, or else the whole match."""
    pattern, text = _pattern(code, intent), pl.col("whole" if intent == "buying" else "rest")
    groups = range(re.compile(pattern).groups, 0, -1)
    found = pl.when(text.str.contains(pattern)).then(text).str.extract_groups(pattern)
    return pl.coalesce(found.struct.field(str(group)) for group in groups)


@cache
def _pattern(code: str, intent: str) -> str:
    """The entries as one regular expression, for a text that is written `^ like this $`."""
    entry = "|".join(words[intent] for words in (WORDS.get(code, {}), SHARED) if intent in words) or "^ ^"
    entry = entry.replace("(", "(?:").replace("<", "(").replace(">", ")").replace("^", r"\^").replace("$", r"\$")
    entry = entry.replace("_", "[^ $^]+")
    entry = re.sub("[^ -~]", lambda m: f"(?:{m[0]}|{_TYPED_AS.get(m[0], m[0])}|{unaccented(m[0])})", entry)
    return f"(?:^| )({entry})(?: |$)"

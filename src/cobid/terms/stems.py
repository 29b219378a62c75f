"""The stems by which an account's searches and keywords are compared."""

import polars as pl

from cobid.text import Language
from cobid.text.tokenise import exploded


def stems_of(texts: pl.Series, language: Language) -> pl.DataFrame:
    """`row, word, stem` for each distinct stem of each text, without stop words. A compound gives its parts too."""
    uses, vocabulary = exploded(texts)
    words = vocabulary.to_frame("word").with_row_index("id").filter(~pl.col("word").is_in(language.stop_words))
    if language.grammar.joints:
        parts = words.with_columns(word=language.compounds(words["word"])).explode("word")
        words = pl.concat([words, parts])
    words = words.with_columns(stem=language.stems(words["word"])).with_columns(number=pl.col("stem").rank("dense"))
    found = uses.select("row", "id").join(
        words.select("id", "number").with_row_index(), "id", maintain_order="left_right"
    )
    found = found.filter((pl.col("row").cast(pl.UInt64) * (words.height + 1) + pl.col("number")).is_first_distinct())
    return found.select("row").hstack(words["word", "stem"][found["index"]])


def with_stems(rows: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Each of `rows` once for each `word` and `stem` of its `text`."""
    found = stems_of(rows["text"], language)
    return rows[found["row"]].hstack(found.drop("row"))

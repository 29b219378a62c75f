"""The stems by which an account's searches and keywords are compared."""

import polars as pl

from cobid.text import Language, words_all


def stems_of(texts: pl.Series, language: Language) -> pl.DataFrame:
    """`row, word, stem` for each distinct stem of each text, without stop words. A compound gives its parts too."""
    found = words_all(texts).to_frame("word").with_row_index("row").explode("word").drop_nulls()
    found = found.filter(~pl.col("word").is_in(language.stop_words))
    if language.grammar.joints:
        found = pl.concat([found, found.with_columns(word=language.compounds(found["word"])).explode("word")])
    return found.with_columns(stem=language.stems(found["word"])).unique(["row", "stem"], maintain_order=True)


def with_stems(rows: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Each of `rows` once for each `word` and `stem` of its `text`."""
    found = stems_of(rows["text"], language)
    return rows[found["row"]].hstack(found.drop("row"))

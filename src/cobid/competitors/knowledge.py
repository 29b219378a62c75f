"""What a language model knows of English words and names: that `makita` is a firm, and is much like `dewalt`.

benchmarks/rivals_words.py writes the table, and docs/competitors.md gives its sources.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from cobid.account.lexicon import find_sorted
from cobid.competitors.log import Log
from cobid.competitors.matrices import to_csr, unit
from cobid.core.arrays import Array, Lists, Matrix
from cobid.terms.kinds import words as general
from cobid.text.languages import unaccented_all

TABLE = Path(__file__).with_name("words.parquet")
DIMENSIONS = 2 * general.DIMENSIONS
CLASSES = ("firm", "person", "place", "emblem", "modifier")
STEPS = 20  # of a likeness, as stored


@dataclass(frozen=True)
class Known:
    """A row for each text, which is all zeros where nothing is known."""

    vectors: Array  # of unit length
    likeness: Array  # to each of CLASSES
    listed: Array  # whether the table has the text itself, and not only its words


@cache
def _table() -> pl.DataFrame:
    return pl.read_parquet(TABLE)


def _rows(texts: pl.Series) -> Array:
    """The table lists each text under its `brand_key`: `homedepot`, `barnesnoble`."""
    return find_sorted(_table()["word"], unaccented_all(texts.str.replace_all(" (?:and )?", "")).to_list())


def known_words(words: pl.Series) -> Known:
    rows = _rows(words)
    listed, found = rows >= 0, _table()[rows[rows >= 0]]
    vectors, likeness = np.zeros((len(rows), DIMENSIONS), np.float32), np.zeros((len(rows), len(CLASSES)), np.float32)
    if found.height:
        halves = general.unpacked(found["vector"].reshape((-1, general.DIMENSIONS // 4)))
        vectors[listed], likeness[listed] = unit(halves.reshape(-1, DIMENSIONS)), found[CLASSES].to_numpy() / STEPS
    return Known(vectors, likeness, listed)


def known_names(log: Log, words: Lists) -> Known:
    """A phrase that the table lacks is the mean of its words."""
    spelled = pl.DataFrame({"name": words.rows(), "word": log.words["word"].gather(words.items)})
    texts = spelled.group_by("name", maintain_order=True).agg(pl.col("word").str.join(" "))["word"]
    whole = known_words(texts)
    used, item = np.unique(words.items, return_inverse=True)
    parts = known_words(log.words["word"].gather(used))
    share = (~whole.listed / words.sizes())[words.rows()].astype(np.float32)
    mean = to_csr(Matrix(words.starts, item, share), len(used))
    return Known(unit(whole.vectors + mean @ parts.vectors), whole.likeness + mean @ parts.likeness, whole.listed)

"""Every distinct phrase in the data, numbered in order of text."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.core.parts import Part
from cobid.text import fold, fold_all

# Chosen strings still lie wherever they were in the file. Copied side by side, they are read several times as fast.
_COMPACT = pl.all() + ""
_FEW = 20  # texts that are looked up sooner than Polars starts a query


@dataclass(frozen=True)
class Lexicon(Part):
    table: pl.DataFrame  # `text` as shown, and `key`, ascending

    @classmethod
    def number(cls, texts: pl.Series) -> tuple["Lexicon", Array]:
        """The terms among normalised `texts`, and the id of each text."""
        spellings, spelling_of = distinct_rows(pl.DataFrame({"text": texts}))
        spellings = spellings.select(_COMPACT)
        spellings = spellings.with_columns(key=fold_all(spellings["text"])).with_row_index("spelling")
        if spellings["key"].equals(spellings["text"]):
            spellings = spellings.sort("key")
        else:
            spellings = spellings.sort("key", "text", descending=[False, True])
        term = np.empty(spellings.height, np.int32)
        term[spellings["spelling"].to_numpy()] = spellings["key"].rle_id().to_numpy()
        table = spellings.filter(pl.col("key").ne_missing(pl.col("key").shift())).select("text", "key")
        return cls(table.select(_COMPACT).rechunk()), term[spelling_of]

    def __len__(self) -> int:
        return self.table.height

    @property
    def texts(self) -> pl.Series:
        return self.table.get_column("text")

    def find(self, texts: Sequence[str]) -> Array:
        """The id of each normalised text, or -1."""
        return find_sorted(self.table.get_column("key"), [fold(text) for text in texts])


def distinct_rows(rows: pl.DataFrame) -> tuple[pl.DataFrame, Array]:
    """The distinct rows, and each row's place among them. One pass of hashing, where unique and join take two."""
    first = rows.with_row_index("row").select(pl.col("row").first().over(rows.columns)).to_series().to_numpy()
    leads = first == np.arange(len(first), dtype=first.dtype)
    return rows.filter(leads), (np.cumsum(leads, dtype=np.int32) - 1)[first]


def find_sorted(ordered: pl.Series, wanted: Sequence[str]) -> Array:
    """The place of each string in an ascending Series, or -1."""
    if ordered.is_empty() or not wanted:
        return np.full(len(wanted), -1, np.int32)
    if len(wanted) <= _FEW:
        after = np.array([bisect_left(ordered, text) for text in wanted])
    else:
        after = ordered.search_sorted(pl.Series(wanted, dtype=pl.String)).to_numpy()
    places: Array = np.minimum(after, len(ordered) - 1).astype(np.int32)
    places[[found != text for found, text in zip(ordered[places].to_list(), wanted, strict=True)]] = -1
    return places

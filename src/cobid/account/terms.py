"""Every distinct phrase in the data, numbered in order of text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.core.parts import Part
from cobid.text import fold, fold_all


@dataclass(frozen=True)
class Terms(Part):
    table: pl.DataFrame  # `text` as shown, and `key`, ascending

    @classmethod
    def number(cls, texts: pl.Series) -> tuple["Terms", Array]:
        """The terms among normalised `texts`, and the id of each text."""
        rows = pl.DataFrame({"text": texts})
        spellings = rows.unique()
        spellings = spellings.with_columns(key=fold_all(spellings["text"])).sort(
            "key", "text", descending=[False, True]
        )
        spellings = spellings.with_columns(term=pl.col("key").rle_id().cast(pl.Int32))
        table = spellings.filter(pl.col("term").diff().fill_null(1) > 0).select("text", "key")
        ids = rows.join(spellings.select("text", "term"), on="text", how="left", maintain_order="left")["term"]
        return cls(table.rechunk()), ids.to_numpy(writable=True)

    def __len__(self) -> int:
        return self.table.height

    @property
    def texts(self) -> pl.Series:
        return self.table.get_column("text")

    def find(self, texts: Sequence[str]) -> Array:
        """The id of each normalised text, or -1."""
        return find_sorted(self.table.get_column("key"), [fold(text) for text in texts])


def find_sorted(ordered: pl.Series, wanted: Sequence[str]) -> Array:
    """The place of each string in an ascending Series, or -1."""
    if ordered.is_empty() or not wanted:
        return np.full(len(wanted), -1, np.int32)
    sought = pl.Series(wanted, dtype=pl.String)
    places: Array = np.minimum(ordered.search_sorted(sought).to_numpy(), len(ordered) - 1).astype(np.int32)
    places[(ordered.gather(places) != sought).to_numpy()] = -1
    return places

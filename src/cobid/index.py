"""The Index that users hold."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import polars as pl

from cobid.account.log import query_log
from cobid.reports.tables import Tables


class Index:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables

    @cached_property
    def _market(self) -> Any:
        from cobid.competitors import Market

        return Market.fit(query_log(self.tables))

    def competitors(self, keywords: str | Sequence[str] = (), **options: Any) -> pl.DataFrame:
        from cobid.competitors import CompetitorSettings

        seeds = [keywords] if isinstance(keywords, str) else list(keywords)
        return self._market.competitors(seeds, CompetitorSettings(**options))

    def topics(self, **options: Any) -> pl.DataFrame:
        return self._market.topics(**options)

    def negatives(self, **options: Any) -> pl.DataFrame:
        from cobid.negatives import NegativeSettings, find_negatives

        return find_negatives(self.tables, NegativeSettings(**options))


def build(sources: Any, *, columns: Mapping[str, str] | None = None, encoding: str | None = None) -> Index:
    from cobid.reports import read_tables

    return Index(read_tables(sources, columns=columns, encoding=encoding))

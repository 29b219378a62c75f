"""The all-pairs table. Each join task cuts its own pairs to the best few, and each slot merges those of its classes."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from pyspark.sql import DataFrame, SparkSession

from cobid.account.lexicon import Lexicon
from cobid.cobidding.similar import for_members
from cobid.cobidding.top import DIGITS, top_items, top_members
from cobid.core.arrays import Array, Lists, Matrix
from cobid.core.errors import CobidError
from cobid.core.messages import Fix
from cobid.core.progress import note
from cobid.core.threads import balanced_spans
from cobid.options.similar import SimilarOptions
from cobid.spark import join
from cobid.spark.classes import Classified, classify
from cobid.spark.cluster import explained
from cobid.spark.join import Plan
from cobid.spark.shuffle import Inputs, Packet, finish, listed, renumber, split, step, stream, unlisted
from cobid.spark.sources import ADS, Table, open_tables
from cobid.text import fold_all
from cobid.text.cells import guard

_COLUMNS = {"keyword": pl.String, "similar": pl.String, "cosine": pl.Float64}
_BATCH = 500_000


def similar(
    ads: Any,
    *,
    spark: SparkSession | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    top: int = SimilarOptions.top,
    threshold: float = SimilarOptions.threshold,
    pmi_floor: float = SimilarOptions.pmi_floor,
) -> DataFrame:
    """The all-pairs IDBS table, `keyword, similar, cosine`, of DataFrames or paths that hold ads and keywords.

    The call reads the input and sizes the job. The join runs with each action on the result. A keyword's rows are
    together, best first. SimilarOptions describes `top`, `threshold` and `pmi_floor`.
    """
    chosen = SimilarOptions(top, threshold, pmi_floor)
    with explained():
        return Neighbours(open_tables(ads, spark, columns, encoding), chosen).frame()


class Neighbours:
    def __init__(self, tables: list[Table], options: SimilarOptions) -> None:
        self._classified: Classified = classify(_ads(tables))
        self._settings, plan = options, self._classified.plan
        vectors = partial(_vectors, plan, options)
        packets = step(self._classified.packets, plan.slots, vectors, "sets of slot", "counts of hubs", "members")
        self._best = step(packets, plan.joins, partial(_best, plan, options), "vectors")

    def frame(self, *, guarded: bool = False) -> DataFrame:
        """The table. Text that is `guarded` cannot be taken for a formula in a spreadsheet."""
        work = partial(_rows, self._settings.top, guarded)
        return finish(self._best, self._classified.plan.slots, work, "keyword string, similar string, cosine double")

    def batches(self) -> Iterator[pl.DataFrame]:
        """The table on the driver, in the local engine's order, a range of keywords at a time."""
        slots, sample = self._classified.plan.slots, self._classified.sample
        cuts = sample.gather_every(len(sample) // (2 * slots) + 1)
        packets = step(self._best, slots, partial(_by_range, self._settings.top, cuts), "best", "texts", "keywords")
        found = False
        for inputs in stream(packets, len(cuts) + 1):
            found = True
            for rows in inputs["rows"].sort("key").drop("key").iter_slices(_BATCH // self._settings.top + 1):
                yield rows.explode("similar", "cosine")
        if not found:
            note_none(self._settings)
            yield pl.DataFrame(schema=_COLUMNS)


def note_none(options: SimilarOptions) -> None:
    note(f"No two keywords are similar at {options.threshold}.", Fix("Lower {threshold}."))


def _ads(tables: list[Table]) -> list[Table]:
    for shape in (table.shape for table in tables if table.shape.layout.kind != ADS):
        if shape.roles.keys() & {"ad_group", "ad_group_id", "keyword"}:
            raise CobidError(
                f"{shape.name} holds searches by ad group.",
                Fix("To take them as its keywords, add {columns} keyword=NAME. Or leave out {engine:spark}."),
            )
        note(
            f"Left out {shape.name}: a {shape.layout.kind} table has no ads, and no say in which keywords are similar."
        )
    if not (ads := [table for table in tables if table.shape.layout.kind == ADS]):
        raise CobidError("The data has no ads: give an ad,keyword table.")
    return ads


def _vectors(plan: Plan, options: SimilarOptions, slot: int, inputs: Inputs) -> Iterator[Packet]:
    """A vector travels with the first members of its class: no others can be on a list, as ties break by text."""
    members = inputs["members"].sort(fold_all(inputs["members"]["text"]))
    first = members.group_by("id").agg(pl.col("keyword", "text").head(options.top + 1))
    yield Packet([slot], "keywords", members)
    rows = join.vectors(plan, slot, inputs, options)
    yield join.to_joins(plan, slot, rows.join(first, on="id", maintain_order="left"))


def _best(plan: Plan, options: SimilarOptions, task: int, inputs: Inputs) -> Iterator[Packet]:
    blocks = join.Blocks.of(plan, task, inputs)
    classes = blocks.classes
    starts, keywords = unlisted(classes["keyword"])
    terms, term = Lexicon.number(classes["text"].explode())
    texts = pl.DataFrame({"keyword": keywords[np.argsort(term)], "text": terms.texts})
    neighbours = blocks.neighbours(options.threshold, options.top, term[starts[:-1]])
    best = top_members(neighbours, Lists(starts, term), options.top + 1)
    rows = np.flatnonzero(best.sizes())
    by_slot = Lists.from_pairs(classes["id"].to_numpy()[rows] % plan.slots, rows, plan.slots)
    for slot in np.flatnonzero(by_slot.sizes()).tolist():
        part = best.take(by_slot[slot])
        found, cosine = listed(part, texts["keyword"].to_numpy()[part.items]), listed(part, part.values)
        yield Packet(
            [slot], "best", pl.DataFrame({"id": classes["id"][by_slot[slot]], "found": found, "cosine": cosine})
        )
        yield Packet([slot], "texts", texts.filter(np.bincount(part.items, minlength=texts.height) > 0))


def _merge(top: int, inputs: Inputs) -> Iterator[tuple[Lexicon, Array, Array, Array]]:
    """Yield blocks of (keyword, similar keyword, cosine), by keyword and then best first."""
    if "best" not in inputs:
        return
    members, best = inputs["keywords"], inputs["best"].sort("id")
    texts = pl.concat([members.select("keyword", "text"), inputs["texts"]]).unique("keyword")
    terms, term = Lexicon.number(texts["text"])

    def terms_of(keywords: Array) -> Array:
        return term[renumber(np.concatenate([texts["keyword"].to_numpy(), keywords]))[0][len(term) :]]

    ids, first = np.unique(best["id"].to_numpy(), return_index=True)
    starts, found = unlisted(best["found"])
    merged = top_items(
        Matrix(starts[np.append(first, best.height)], terms_of(found), unlisted(best["cosine"])[1]), top + 1
    )
    members = members.filter(np.isin(members["id"].to_numpy(), ids))
    keywords = terms_of(members["keyword"].to_numpy())
    rows = ids.searchsorted(members["id"].to_numpy()).astype(np.int32)
    for begin, end in balanced_spans(merged.sizes()[rows], _BATCH):
        keyword, other, cosine = for_members(keywords[begin:end], rows[begin:end], merged, top)
        yield terms, keyword, other, cosine.astype(np.float64).round(DIGITS)


def _rows(top: int, guarded: bool, inputs: Inputs) -> Iterator[pl.DataFrame]:
    texts = None
    for terms, keyword, other, cosine in _merge(top, inputs):
        if texts is None:
            texts = guard(terms.texts) if guarded else terms.texts
        yield pl.DataFrame({"keyword": texts.gather(keyword), "similar": texts.gather(other), "cosine": cosine})


def _by_range(top: int, cuts: pl.Series, _slot: int, inputs: Inputs) -> Iterator[Packet]:
    for terms, keyword, other, cosine in _merge(top, inputs):
        rows = pl.DataFrame({"term": keyword, "similar": terms.texts.gather(other), "cosine": cosine})
        rows = rows.group_by("term", maintain_order=True).all()
        rows = terms.table[rows["term"]].rename({"text": "keyword"}).hstack(rows.drop("term"))
        yield from split(rows, cuts.search_sorted(rows["key"]).to_numpy(), "rows")

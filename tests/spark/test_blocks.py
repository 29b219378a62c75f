"""The steps at many tasks, with packets carried by hand, which is far quicker than by Spark."""

from collections import defaultdict
from functools import partial

import polars as pl
import pytest

import cobid
from cobid.options.similar import SimilarOptions


@pytest.fixture
def run(installed):
    from cobid.spark import classes, neighbours
    from cobid.spark.join import Plan
    from cobid.spark.shuffle import split

    def run(ads, tasks, slots, blocks, settings):
        """The table, and the rows that each task got under each name."""
        boxes, loads = defaultdict(lambda: defaultdict(list)), {}

        def post(packets):
            for to, name, rows in packets:
                for task in to if rows.height else ():
                    boxes[name][task].append(rows)

        def inputs(*names):
            held = {name: {task: pl.concat(rows) for task, rows in boxes.pop(name, {}).items()} for name in names}
            loads.update(held)
            for task in sorted({task for box in held.values() for task in box}):
                yield task, {name: box[task] for name, box in held.items() if task in box}

        def step(work, *names):
            for task, rows in inputs(*names):
                post(work(task, rows))

        rows = cobid.build(ads).tables.keywords.select(ad="ad_group", text="keyword")
        post(split(rows, pl.col("ad").hash() % tasks, "rows"))
        step(partial(classes._partial_signatures, tasks), "rows")
        step(partial(classes._add_signatures, tasks), "terms")
        step(partial(classes._form_sets, tasks), "held", "signatures")
        _, cost, grand_total = pl.concat(rows["counts"] for _, rows in inputs("counts")).sum().row(0)
        plan = Plan(slots, blocks, cost / slots / 20, grand_total)
        step(partial(classes._number, tasks, plan), "totals", "signed")
        step(partial(classes._scatter, plan), "sets", "ids")
        step(partial(neighbours._vectors, plan, settings), "sets of slot", "counts of hubs", "members")
        step(partial(neighbours._best, plan, settings), "vectors")
        parts = [
            p for _, rows in inputs("best", "texts", "keywords") for p in neighbours._rows(settings.top, False, rows)
        ]
        return pl.concat(parts) if parts else None, loads

    return run


@pytest.mark.parametrize(("tasks", "slots", "blocks", "top"), [(2, 3, 3, 50), (7, 10, 5, 3), (3, 4, 4, 1000)])
def test_any_cut_gives_the_local_table(run, network, assert_same, tasks, slots, blocks, top):
    got, _ = run(network, tasks, slots, blocks, SimilarOptions(top=top, threshold=0.3))
    assert_same(got, cobid.build(network).similar(top=top, threshold=0.3))


@pytest.mark.parametrize("top", [3, 100])
def test_in_a_crowd_no_task_lists_every_pair(run, network, assert_same, monkeypatch, top):
    crowd = pl.select(ad=pl.format("crowd {}", pl.int_range(900) // 2)).with_columns(
        keyword=pl.when(pl.int_range(900) % 2 == 0).then("ad").otherwise(pl.lit("tent"))
    )
    ads = pl.concat([network, crowd])
    wanted = cobid.build(ads).similar(top=top)
    monkeypatch.setattr("cobid.spark.join.most_pairs", lambda classes: 1_000)
    monkeypatch.setattr("cobid.spark.join.both_ways", lambda *_: pytest.fail("A task listed every pair."))
    assert_same(run(ads, 2, 3, 3, SimilarOptions(top=top))[0], wanted)


def test_more_tasks_than_keywords(run, assert_same):
    ads = pl.DataFrame({"ad": [1, 1, 2, 2, 3, 3, 3, 4], "keyword": list("abacdefg")})
    assert_same(run(ads, 9, 12, 6, SimilarOptions())[0], cobid.build(ads).similar())
    assert run(ads[-1:], 2, 3, 3, SimilarOptions())[0] is None


def test_hubs_and_huge_ads_are_spread(run, network):
    _, loads = run(network, 6, 24, 6, SimilarOptions())
    sets = [rows["first"].sum() for rows in loads["sets of slot"].values()]
    assert max(sets) < 600 / 3  # one keyword is in all 600 ads
    entries = [rows["values"].list.len().sum() for rows in loads["vectors"].values()]
    whole = sum(entries) / 6
    assert len(entries) == 21 and max(entries) < 1.25 * whole / 3


def test_an_outsize_ad_is_refused_as_on_one_machine(installed, monkeypatch):
    from cobid.spark.classes import _partial_signatures

    monkeypatch.setattr("cobid.reports.limits.AD_GROUP_KEYWORDS", 25_000)
    rows = pl.select(ad=pl.lit("big"), text=pl.int_range(25_001).cast(pl.String))
    with pytest.raises(cobid.CobidError, match=r"'big' .* 25,000"):
        list(_partial_signatures(2, 0, {"rows": rows}))

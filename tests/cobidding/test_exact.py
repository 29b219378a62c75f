"""The three methods and the all-pairs table against the equations, written plainly."""

import itertools
import re
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cobid
from cobid.cobidding import classes, join
from cobid.cobidding.top import sparse_product, top_items
from cobid.core.arrays import Lists, Matrix, find, find_few, pack

EDGE = 1e-5
small_ads = st.lists(st.lists(st.integers(0, 24), min_size=1, max_size=7), min_size=1, max_size=25)


@st.composite
def networks(draw):
    """Ads with repeated rows, lone keywords, identical twins, and at times one huge ad group."""
    ads = draw(small_ads)
    ads += draw(st.lists(st.sampled_from(ads), max_size=4))
    if draw(st.booleans()):
        ads.append(list(range(draw(st.integers(0, 24)), 160)))
    return [[f"k{keyword:03}" for keyword in ad] for ad in ads]


def frame(ads):
    rows = [(f"ad{i:03}", keyword) for i, ad in enumerate(ads) for keyword in ad]
    return pl.DataFrame(rows, schema=["ad", "keyword"], orient="row")


def cosines(ads, method, floor=0.0):
    names = sorted(set(itertools.chain(*ads)))
    vectors = np.array([[name in ad for ad in map(set, ads)] for name in names], float)
    if method == "idbs":
        counts = vectors @ vectors.T
        np.fill_diagonal(counts, 0)
        totals = counts.sum(axis=1)
        with np.errstate(all="ignore"):
            pmi = np.log(counts * totals.sum() / np.outer(totals, totals))
        vectors = np.where(pmi > floor, pmi, 0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    found = vectors @ vectors.T
    np.fill_diagonal(found, 0)
    return names, found


def random_network(seed, ads=400, keywords=500):
    rng = np.random.default_rng(seed)
    themes = rng.integers(0, 20, ads) * 20
    return [[f"k{(theme * (rng.random() < 0.9) + k) % keywords:03}" for k in rng.zipf(1.4, 8)] for theme in themes]


def check_similar(ads, threshold, floor=0.0):
    names, expected = cosines(ads, "idbs", floor)
    table = cobid.build(frame(ads)).similar(top=1000, threshold=threshold, pmi_floor=floor)
    found = np.zeros_like(expected)
    found[np.searchsorted(names, table["keyword"]), np.searchsorted(names, table["similar"])] = table["cosine"]
    clear = abs(expected - threshold) > EDGE
    assert np.allclose(found[clear], np.where(expected >= threshold, expected, 0)[clear], atol=1e-4)
    assert table.height == np.count_nonzero(found)
    assert table.equals(table.sort("keyword", "cosine", "similar", descending=[False, True, False]))


@given(networks(), st.sampled_from([0.05, 0.4, 0.8]), st.sampled_from([0.0, 0.7]), st.sampled_from([0, 10**9]))
@settings(max_examples=120)
def test_similar_equals_the_equation(ads, threshold, floor, by_scipy):
    with patch.object(join, "_FEW_PRODUCTS", by_scipy):
        check_similar(ads, threshold, floor)


@pytest.mark.parametrize("threshold", [0.1, 0.4, 0.7])
def test_pruning_loses_no_pair_in_a_network_with_hubs(threshold, monkeypatch):
    monkeypatch.setattr(join, "_FEW_PRODUCTS", 0)
    monkeypatch.setattr(classes, "_SETS_THAT_FIT_THE_CACHE", 0)
    check_similar(random_network(1), threshold)


@given(networks(), st.sampled_from([("idbs", 0.4), ("first-order", 0.1)]))
@settings(max_examples=80)
def test_scores_equal_the_equation(ads, case):
    method, threshold = case
    names, similarity = cosines(ads, method)
    table = cobid.build(frame(ads)).suggest(method=method, top=1000)
    for i, ad in enumerate(ads):
        own = np.isin(names, ad)
        expected = np.where(similarity >= threshold, similarity, 0)[:, own].sum(axis=1) * ~own
        rows = table.filter(ad_group=f"ad{i:03}")
        found = np.zeros(len(names))
        found[np.searchsorted(names, rows["keyword"])] = rows["score"]
        clear = (abs(similarity[:, own] - threshold) > EDGE).all(axis=1)
        assert np.allclose(found[clear], expected[clear], atol=1e-4)
        for keyword, because in rows.select("keyword", "because").head(3).rows():
            leaders = [names.index(name) for name in re.findall("“(.+?)”", because)]
            to_own = similarity[names.index(keyword)] * own
            assert to_own[leaders] == pytest.approx(np.sort(to_own)[::-1][: len(leaders)], abs=1e-4)
            more = re.search(r"and (\d+) more", because)
            named = len(leaders) + (int(more[1]) if more else 0)
            assert (to_own >= threshold + EDGE).sum() <= named <= (to_own >= threshold - EDGE).sum()


def test_a_huge_ad_scores_to_four_places():
    ads = [[f"k{k:04}" for k in ad] for ad in (range(1500), range(1000, 1600), range(1590, 1700), range(1690, 2600))]
    names, similarity = cosines(ads, "first-order")
    first = cobid.build(frame(ads)).suggest(method="first-order", ad_group="ad000", top=1).row(0, named=True)
    assert first["score"] == pytest.approx(similarity[names.index(first["keyword"]), :1500].sum(), abs=1e-4)


@pytest.mark.parametrize("method", ["idbs", "first-order", "combined", "best"])
def test_a_shorter_list_is_the_start_of_a_longer_one(method):
    index = cobid.build(frame(random_network(2)))
    longer = index.suggest(method=method, top=40, min_score=0)
    assert longer["rank"].max() > 5
    assert index.suggest(method=method, top=5, min_score=0).equals(longer.filter(pl.col("rank") <= 5))


def test_top_cuts_the_table_by_cosine_then_text():
    index = cobid.build(frame(random_network(3)))
    assert index.similar(top=3).equals(index.similar(top=1000).filter(pl.int_range(pl.len()).over("keyword") < 3))


def test_combined_interlaces_without_repeats():
    index = cobid.build(frame(random_network(4)))
    lists = {
        method: dict(index.suggest(method=method).group_by("ad_group").agg("keyword").rows())
        for method in ("idbs", "first-order", "combined")
    }
    assert lists["combined"].keys() == lists["idbs"].keys() | lists["first-order"].keys()
    for ad, found in lists["combined"].items():
        turns = itertools.chain(*itertools.zip_longest(lists["idbs"].get(ad, []), lists["first-order"].get(ad, [])))
        assert found == [keyword for keyword in dict.fromkeys(turns) if keyword][:11]


def test_row_order_and_threads_change_nothing(monkeypatch):
    rows = frame(random_network(5, ads=1500))
    results = []
    monkeypatch.setattr(join, "_FEW_PRODUCTS", 0)
    for threads in (1, 3):
        monkeypatch.setenv("COBID_THREADS", str(threads))
        index = cobid.build(rows.sample(fraction=1, shuffle=True, seed=threads))
        results.append([index.similar(), index.suggest(method="combined"), index.suggest(min_score=0)])
    assert all(one.height and one.equals(other) for one, other in zip(*results, strict=True))


def test_a_catch_all_set_is_left_out_and_said_so(monkeypatch, caplog):
    ads = random_network(6)
    monkeypatch.setattr(classes, "MOST_CLASSES_IN_A_SET", 50)
    with_catch_all = cobid.build(frame([*ads, sorted(set(itertools.chain(*ads)))])).similar()
    assert "1 catch-all" in caplog.text
    assert with_catch_all.equals(cobid.build(frame(ads)).similar())


def random_matrix(rng, height, width, density):
    dense = (rng.random((height, width)) * (rng.random((height, width)) < density)).astype(np.float32)
    lists = Lists.from_pairs(*np.nonzero(dense), height)
    return dense, Matrix(lists.starts, lists.items, dense[np.nonzero(dense)])


def test_a_join_across_sides_finds_only_pairs_across_them():
    rng = np.random.default_rng(0)
    dense, matrix = random_matrix(rng, 200, 30, 0.2)
    norms = np.maximum(np.linalg.norm(dense, axis=1), 1e-9)
    matrix.values[:] /= norms[matrix.rows()]
    side = rng.integers(0, 2, 200)
    dots = (dense @ dense.T) / np.outer(norms, norms)
    expected = {(a, b) for a, b in zip(*np.nonzero(dots >= 0.5), strict=True) if a < b and side[a] != side[b]}
    blocks = join.similar_pairs(matrix, 30, 0.5, side)
    found = [tuple(sorted(pair)) for rows, others, _ in blocks for pair in zip(rows, others, strict=True)]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("depth", [0, 3, 1000])
def test_a_sparse_product_is_cut_to_the_best(depth):
    rng = np.random.default_rng(depth)
    left, query = random_matrix(rng, 20, 40, 0.2)
    right, matrix = random_matrix(rng, 40, 300, 0.1)
    priority = rng.integers(0, 3, 300).astype(np.float32)
    wanted, without = Lists.from_rows([[7, -1, 7]] * 20), Lists.from_rows([range(5, 50)] * 20)
    channels = np.column_stack([query.values, 1 - query.values])
    found = sparse_product(query, channels, matrix, 300, depth=depth, wanted=wanted, without=without, priority=priority)
    for row, sums in enumerate(left @ right):
        ranked = [i for i in np.argsort(-sums * priority) if not 5 <= i < 50 and sums[i] * priority[i] > 0]
        assert [*found[row][:3], *sorted(found[row][3:])] == [7, -1, 7, *sorted(ranked[:depth])]
        mine = slice(found.starts[row], found.starts[row + 1])
        assert np.allclose(found.sums[mine, 0], np.append(sums, 0)[found[row]], atol=1e-5)
        second = (left[row] > 0) @ right - sums
        assert np.allclose(found.sums[mine, 1], np.append(second, 0)[found[row]], atol=1e-5)
        assert np.allclose(found.peak[mine], np.append((left[row, :, None] * right).max(axis=0), 0)[found[row]])


@pytest.mark.parametrize("top", [1, 7, 128, 129, 900])
def test_top_items_sorts_by_score_then_id(top):
    scores = np.random.default_rng(top).integers(1, 30, 700).astype(np.float32) ** 4
    found = top_items(Matrix(np.array([0, 700]), np.arange(700, dtype=np.int32), scores), top)
    assert found.items.tolist() == np.argsort(-scores, kind="stable")[:top].tolist()


@pytest.mark.parametrize("held", [0, 1, 300])
def test_the_bloom_filter_loses_nothing(held):
    wanted = pack(*np.random.default_rng(0).integers(-1, 60, (2, 5_000)))
    ordered = np.sort(wanted[:held])
    assert np.array_equal(find_few(ordered, wanted), find(ordered, wanted))

"""Each measure against an example worked on paper."""

import pytest

from cobid.evaluation.metrics import f1, interval, kappa, ndcg, precision_curve
from cobid.evaluation.result import lead


def test_ndcg():
    assert ndcg([False, True, False, True], wanted=3, top=11) == pytest.approx((0.6309 + 0.4307) / 2.1309, abs=1e-4)
    assert ndcg([True, True, True], wanted=50, top=2) == 1
    assert ndcg([], wanted=1, top=11) == 0


def test_f1_of_the_itck_papers_table():
    assert f1(0.886666667, 0.97080292) == pytest.approx(0.926829268)
    assert f1(0, 0) == 0


def test_interval():
    # s = √2.5, and t for four degrees of freedom is 2.776.
    assert interval([1, 2, 3, 4, 5]) == pytest.approx((3, 2.776 * (2.5 / 5) ** 0.5), abs=1e-3)
    assert interval([0.5]) == (0.5, None)
    assert interval([]) == (None, None)


def test_kappa():
    # Agreement is 0.7, and by chance 0.5 · 0.6 + 0.5 · 0.4 = 0.5.
    pairs = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert kappa(*zip(*pairs, strict=True)) == pytest.approx(0.4)
    assert kappa([True, True], [False, False]) == 0
    assert kappa([True, True], [True, True]) is None
    assert kappa([], []) is None


def test_the_curve_is_macro_averaged_and_interpolated_and_ties_pass_together():
    rows = [(0.9, "a", 1), (0.8, "a", 0), (0.7, "b", 1), (0.5, "b", 1), (0.5, "b", 0), (0.1, "c", None)]
    coverage, precision = zip(*precision_curve(rows, slots=10), strict=True)
    assert coverage == (0.1, 0.2, 0.3, 0.5, 0.6)
    assert precision == pytest.approx((1, 0.75, 0.75, 7 / 12, 7 / 12))


def test_a_lead_is_judged_on_paired_differences():
    steady = {"a": [0.1, 0.5, 0.9], "b": [0.15, 0.56, 0.94]}
    assert lead(steady, "F1", "seed") == ["F1: b leads a by 0.050 ±0.025, more than chance."]
    assert "could be chance" in lead({"a": [0.9, 0.5, 0.1], "b": steady["b"]}, "F1", "seed")[0]

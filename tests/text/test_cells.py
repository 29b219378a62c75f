import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from cobid.text.cells import guard, join_names, split_names, unguard


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("'=+-@ \ta1é", max_size=5)))
def test_unguard_undoes_guard(texts):
    guarded = guard(pl.Series(texts, dtype=pl.String))
    assert not any(text.lstrip(" ").startswith(tuple("=+-@\t")) for text in guarded)
    assert unguard(guarded).to_list() == texts


def test_ordinary_text_is_left_alone():
    texts = pl.Series(["'80s music", "t-shirt", None])
    assert guard(texts).equals(texts) and unguard(texts).equals(texts)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('a; ",\n', min_size=1, max_size=5), min_size=1))
def test_names_share_a_cell_and_come_apart(names):
    assert split_names(pl.select(join_names(pl.lit(pl.Series(names)))).item()) == names

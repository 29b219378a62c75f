"""The cross-encoder, with the real sentence model. All phrases are made up."""

from itertools import chain

import pytest

from cobid.planning.cross_encoder import Reader, chances, passages, phrase_words
from cobid.text import ENGLISH


def read(description, texts):
    (passage,) = passages({description: 1}, [], ENGLISH)
    phrases = [phrase_words(text, ENGLISH) for text in texts]
    return chances(Reader(chain(passage, *phrases), ENGLISH), passage, phrases)


def test_the_description_decides_what_fits():
    texts = ["buy oak dining table", "emergency plumber"]
    table, plumber = read("we make oak tables", texts)[0]
    assert table > 20 * plumber
    table, plumber = read("plumbers for leaks and blocked drains", texts)[0]
    assert plumber > 20 * table


def test_a_firms_name_is_found_by_its_word():
    (named,) = read("we make oak tables", ["zorvex oak table"])[1]
    assert (named > 0.5).tolist() == [True, False, False]


def test_no_phrase_affects_another():
    texts = [f"{size} inch oak table" for size in range(40)] + ["", "oak tree", "🙂"]
    together, firms = read("we make oak tables", texts)
    for at in 0, 39, 41:
        (alone,), (named,) = read("we make oak tables", [texts[at]])
        assert alone == pytest.approx(together[at], abs=1e-4) and named == pytest.approx(firms[at], abs=1e-4)


def test_a_long_page_loses_no_word_and_each_passage_starts_with_its_title():
    sentences = {f"item{number} is in stock, and ships today": 1 for number in range(40)}
    found = passages(sentences | {" ".join(f"w{at}" for at in range(300)): 1, "oak tables": 4}, [], ENGLISH)
    assert all(passage[:3] == ("oak", "tables", ".") and len(passage) <= 100 for passage in found)
    assert set(chain(*found)) >= {*(f"item{number}" for number in range(40)), *(f"w{at}" for at in range(300))}

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from cobid.core.errors import CobidError
from cobid.planning import clusters, model
from cobid.planning.page import sentences


def blobs(count, size):
    draw = np.random.default_rng(0)
    truth = draw.permutation(np.arange(count).repeat(size))
    return (draw.normal(size=(count, 16))[truth] * 3 + draw.normal(size=(len(truth), 16)) * 0.1).astype("f"), truth


def same_partition(one, other):
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def test_clusters_are_wards_before_they_are_refined(monkeypatch):
    monkeypatch.setattr(clusters, "_ROUNDS", 0)
    vectors = np.random.default_rng(1).normal(size=(80, 5)).astype("f")
    assert same_partition(clusters.clusters(vectors, 9), fcluster(linkage(vectors, "ward"), 9, "maxclust"))


@pytest.mark.parametrize("count", [6, 40])
def test_a_list_longer_than_a_block_is_clustered_as_well(monkeypatch, count):
    monkeypatch.setattr(clusters, "_BLOCK", 100)
    vectors, truth = blobs(count, 480 // count)
    assert same_partition(clusters.clusters(vectors, count), truth)
    assert same_partition(clusters.natural_clusters(vectors, 8, 1.5), truth)


def test_equal_rows_still_make_the_number_asked_for(monkeypatch):
    monkeypatch.setattr(clusters, "_BLOCK", 100)
    assert len(set(clusters.clusters(np.ones((300, 4), "f"), 30))) == 30


def test_a_page_is_its_content_with_the_headings_counting_most():
    page = """<html><title>Oak &amp; Pine | Joinery</title><meta name="Description" content="Tables by hand.">
    <nav><ul><li>Jobs<li>Blog</ul></nav><script>let a = "<p>no</p>"</script>
    <h1>Solid <b>oak</b>
    tables</h1><p>We deliver. We fit<p>Call us<footer>Cookies</footer>"""
    assert sentences(page) == {
        **{"oak & pine": 4, "joinery": 4, "tables by hand.": 3, "solid oak tables": 4},
        **{"we deliver.": 1, "we fit": 1, "call us": 1},
    }
    assert sentences("<div><a href=/>Gift cards</a> | <a href=/>Sale</a></div><p>Our <a>oak</a> tables") == {
        "our oak tables": 2
    }
    assert sentences("Home\nGift cards\nSolid oak tables") == {"home": 1, "gift cards": 1, "solid oak tables": 2}
    assert sentences("Tables < $90. Chairs too") == {"tables < $90.": 2, "chairs too": 1}


def test_a_model_loads_from_a_folder_and_a_bad_folder_is_named(tmp_path, monkeypatch):
    expected = model.sentence_model().embed(["oak table"])
    monkeypatch.setenv("COBID_MODEL", str(tmp_path))
    with pytest.raises(CobidError, match="no sentence model in"):
        model.sentence_model()
    (tmp_path / "tokenizer.json").write_bytes(model._fetched("tokenizer.json").read_bytes())
    (tmp_path / "model.onnx").write_text("cut off")
    with pytest.raises(CobidError, match="cannot be read"):
        model.sentence_model()
    (tmp_path / "model.onnx").write_bytes(model._fetched("onnx/model_quantized.onnx").read_bytes())
    assert (model.sentence_model().embed(["oak table"]) == expected).all()


def test_offline_with_no_model_says_what_to_do(tmp_path, run_cobid):
    (tmp_path / "log.csv").write_text("query,count\noak table,3\n")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty"), "COBID_MODEL": ""}
    done = run_cobid("plan", tmp_path / "log.csv", env=offline)
    assert done.returncode == 2 and "could not be downloaded" in done.stderr and "COBID_MODEL" in done.stderr
    assert "Traceback" not in done.stderr

import pytest

from cobid.core.errors import CobidError
from cobid.core.files import refuse_overwriting, replacing
from cobid.core.threads import thread_map


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    path = tmp_path / "result.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_input_is_known_under_any_name(tmp_path):
    source = tmp_path / "report.csv"
    source.touch()
    (tmp_path / "link.csv").symlink_to(source)
    for output, inputs in ((tmp_path / "link.csv", [source]), (source, [tmp_path])):
        with pytest.raises(CobidError, match="overwritten"):
            refuse_overwriting(output, inputs)


def test_nested_work_on_the_pool_keeps_its_order(monkeypatch):
    monkeypatch.setenv("COBID_THREADS", "2")
    found = thread_map(lambda n: sum(thread_map(abs, range(n))), range(30))
    assert list(found) == [sum(range(n)) for n in range(30)]

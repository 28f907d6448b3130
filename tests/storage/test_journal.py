from numfill.storage.journal import Journal
from numfill.storage.versioning import Format

SCORES = Format("scores")
SCORES_2 = Format("scores", (lambda score: {"score": score},))


def test_entries_come_back_and_the_latest_value_wins(tmp_path):
    journal = Journal(tmp_path / "cache", SCORES, "model", object)
    journal.add({"a": 1, "line\nbreak\u2028": ["é", None]})
    journal.add({"a": 2})
    expected = {"a": 2, "line\nbreak\u2028": ["é", None]}
    assert (
        journal.entries == Journal(tmp_path / "cache", SCORES, "model", object).entries == expected
    )


def test_other_settings_and_other_formats_see_none_of_them(tmp_path):
    Journal(tmp_path, SCORES, {"model": "a", "seed": 0}, object).add({"a": 1})
    assert Journal(tmp_path, SCORES, {"seed": 0, "model": "a"}, object).entries == {"a": 1}
    assert Journal(tmp_path, SCORES, {"model": "b", "seed": 0}, object).entries == {}
    assert Journal(tmp_path, Format("labels"), {"model": "a", "seed": 0}, object).entries == {}


def test_a_kill_at_any_byte_loses_only_the_unfinished_entry(tmp_path):
    entries = [("a", 12), ("b", [3, 4]), ("c", "five")]
    Journal(tmp_path, SCORES, None, object).add(dict(entries))
    (path,) = tmp_path.glob("scores-*")
    whole = path.read_bytes()
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        Journal(tmp_path, SCORES, None, object).add({"later": 6})
        finished = dict(entries[: whole[:length].count(b"\n")])
        assert Journal(tmp_path, SCORES, None, object).entries == finished | {"later": 6}


def test_damaged_lines_do_not_cost_the_entries_around_them(tmp_path):
    journal = Journal(tmp_path, SCORES, None, object)
    journal.add({"a": 1})
    (path,) = tmp_path.glob("scores-*")
    path.write_bytes(path.read_bytes() + b'\0\0\0\n\xff\n7\n["b"]\n')
    journal.add({"c": 3})
    assert Journal(tmp_path, SCORES, None, object).entries == {"a": 1, "c": 3}


def test_an_older_journal_is_upgraded_in_memory_and_added_to_in_a_new_file(tmp_path):
    Journal(tmp_path, SCORES, None, object).add({"a": 1, "b": 2})
    Journal(tmp_path, SCORES_2, None, object).add({"b": {"score": 3}})
    assert Journal(tmp_path, SCORES_2, None, object).entries == {
        "a": {"score": 1},
        "b": {"score": 3},
    }
    assert Journal(tmp_path, SCORES, None, object).entries == {"a": 1, "b": 2}


def test_a_value_that_does_not_fit_the_schema_is_left_out(tmp_path):
    Journal(tmp_path, SCORES, None, object).add({"a": [1], "b": {}, "c": ["x"], "d": [4]})
    assert Journal(tmp_path, SCORES, None, list[int]).entries == {"a": [1], "d": [4]}

import json
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from numfill.corpora.formats import json_rows
from numfill.corpora.formats.data_file import DataFile
from numfill.errors import NumfillError

# These are the characters that could be mistaken for the end of a row.
TEXTS = st.text(alphabet='a é"\\,:[]{}\n', max_size=30)


@given(st.lists(TEXTS, max_size=8), st.sampled_from(["[]", "lines"]), st.data())
@settings(suppress_health_check=list(HealthCheck))
def test_streaming_gives_the_same_rows_or_error_as_loading(monkeypatch, texts, layout, data):
    rows = [json.dumps({"a": text, "b": 1}, ensure_ascii=False) for text in texts]
    text = f"[{', '.join(rows)}]\n" if layout == "[]" else "\n".join(rows)
    cut = data.draw(st.integers(0, 2 * len(text)))
    path = Path("rows.json")
    path.write_text(text[:cut] + data.draw(st.sampled_from(["", " ", ",", "]", "{}"])))
    monkeypatch.setattr(json_rows, "_CHUNK_CHARACTERS", 100)

    def outcome(read):
        try:
            return list(read(DataFile(path)))
        except NumfillError as error:
            return str(error)

    assert outcome(json_rows.json_rows) == outcome(json_rows._load_rows)

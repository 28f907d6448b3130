"""The fields that numfill reads, the columns that may hold each, and users' own column names."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.rows import Row, column_key
from numfill.corpora.formats.tables import Layout, read_rows
from numfill.errors import NumfillError

# The column keys that each field may have. Where a row has several, the first listed is read.
NEWS = ("news", "article", "text")
MASKED_HEADLINE = ("maskedheadline", "cloze", "headline")
FINISHED_HEADLINE = ("headline", "title", "summary")
CALCULATION = ("calculation", "clozeannotation")
ANSWER = ("ans", "answer", "clozegt")
QUESTION = ("question", "query", "problem")
SOLUTION = ("response", "solution", "answer")
PREMISE = ("statement1", "sentence1", "premise")
HYPOTHESIS = ("statement2", "sentence2", "hypothesis")
LABEL = ("goldlabel", "label", "answer")

# The fields that a user may map a column to. The column is read under each one's first key.
_FIELDS: dict[str, list[tuple[str, ...]]] = {
    "news": [NEWS],
    "headline": [MASKED_HEADLINE, FINISHED_HEADLINE],
    "calculation": [CALCULATION],
    "answer": [ANSWER, SOLUTION, LABEL],
    "question": [QUESTION],
    "solution": [SOLUTION],
    "premise": [PREMISE],
    "hypothesis": [HYPOTHESIS],
    "label": [LABEL],
    **{name: [(name,)] for name in ("id", "date", "type", "options")},
}
FIELD_NAMES = tuple(_FIELDS)
MAPPING_ADVICE = "If a column has another name, map it: FILE#news=COLUMN"


def field_named(name: str) -> str | None:
    """The field that has this name, or that a column of this name would hold."""
    key = column_key(name)
    holders = (field for field, groups in _FIELDS.items() if key in chain(*groups))
    return key if key in _FIELDS else next(holders, None)


def has_column(names: Iterable[str], keys: Sequence[str]) -> bool:
    return any(column_key(name) in keys for name in names)


def read_fields(file: DataFile, layout: Layout) -> Iterator[Row]:
    """The file's rows, with each mapped column under the key of its field."""
    if not file.columns:
        return read_rows(file, replace(layout, expected=f"{layout.expected}. {MAPPING_ADVICE}"))
    sources = {
        keys[0]: column_key(column)
        for field, column in file.columns.items()
        for keys in _FIELDS[field]
    }

    def is_header(names: Sequence[str]) -> int:
        keys = set(map(column_key, names))
        mapped = [key for key, source in sources.items() if source in keys]
        return bool(mapped) and layout.is_header([*keys.difference(sources.values()), *sources])

    def renamed(row: Row) -> Row:
        others = {key: value for key, value in row.cells.items() if key not in sources.values()}
        return replace(row, cells=others | {key: row.cells.get(sources[key]) for key in sources})

    expected = f"{layout.expected}, where {_describe_mapping(file)}"
    rows = read_rows(file, replace(layout, is_header=is_header, expected=expected))
    return map(renamed, with_mapped_columns(file, rows))


def with_mapped_columns(file: DataFile, rows: Iterator[Row]) -> Iterator[Row]:
    """Pass the rows on, once each mapped column has turned up. JSON rows may differ in theirs."""
    missing = {column_key(column): column for column in file.columns.values()}
    waiting = []
    while missing and (row := next(rows, None)):
        waiting.append(row)
        missing = {key: column for key, column in missing.items() if key not in row.cells}
    if missing and waiting:
        present = dict.fromkeys(name for row in waiting for name, _ in row.columns)
        raise NumfillError(
            f"{file}: has no column {next(iter(missing.values()))!r}. "
            f"Its columns are {', '.join(map(repr, present)):.400}."
        )
    return (_by_exact_names(row, file.columns.values()) for row in chain(waiting, rows))


def _by_exact_names(row: Row, names: Collection[str]) -> Row:
    """`Answer #` and `Answer %` share a key, but a user means the one that they typed."""
    exact = Row.of(row.location, [pair for pair in row.columns if pair[0].strip() in names])
    return replace(row, cells=row.cells | exact.cells) if exact.cells else row


def _describe_mapping(file: DataFile) -> str:
    return " and ".join(f"`{field}` is {column!r}" for field, column in file.columns.items())

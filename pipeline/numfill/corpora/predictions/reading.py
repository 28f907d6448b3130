"""Any system's answers, put in the order of the gold rows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from numfill.corpora.cells import text_cell
from numfill.corpora.fields import with_mapped_columns
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import read_text
from numfill.corpora.formats.rows import Row, column_key
from numfill.corpora.formats.tables import Layout, NoHeaderError, read_rows
from numfill.corpora.predictions.columns import ANSWER_COLUMNS, answer_column
from numfill.corpora.predictions.matching import Gold, in_gold_order
from numfill.corpora.predictions.names import TOP_HEADER_RANK, header_rank
from numfill.corpora.records import BLANK, Headline
from numfill.errors import NumfillError
from numfill.quantities.numerals import is_answer
from numfill.text.replies import answer_in_chat_reply, has_unmarked_numbers
from numfill.text.sentences import letters_and_digits

log = logging.getLogger(__name__)

_TABLE_PREFIX = regex.compile(r'(?i)\s*"?(?:0|id)"?[,;\t]')
_IF_HEADED = "If it has a header, name the answers' column with --column NAME."


@dataclass(frozen=True)
class SystemAnswers:
    # One for each gold row. It is empty where the system gave none.
    answers: list[str]
    # None for a file of one answer a line.
    column: str | None
    # None if the rows were matched by position.
    id_column: str | None


def read_predictions(file: DataFile, gold: Gold) -> SystemAnswers:
    """It logs which columns it used, since a wrong one would still give a figure."""
    if others := file.columns.keys() - {"answer", "id"}:
        raise NumfillError(
            f"{file}: predictions have an `answer` and an `id`, and no `{min(others)}`"
        )
    count = len(gold.headlines)
    rows = _of_gold_count(file, _rows(file, count), count)
    names = list({column_key(name): name for row in rows for name, _ in row.columns}.values())
    rows, id_column = in_gold_order(file, names, rows, gold)
    column = file.columns.get("answer")
    if names and not column:
        unused = [name for name in names if name != id_column]
        column = answer_column(file, unused, rows, gold.headlines)
    _refuse_other_headlines(rows, gold)
    texts = [text_cell(row, [column_key(column or "answer")]) or "" for row in rows]
    answers = list(map(_answer_in, texts, gold.headlines))
    _refuse_guesses(rows, texts, answers, gold)

    matching = "position" if id_column is None else f"`{id_column or '(unnamed)'}`"
    origin = f"column `{column}`" if column else "each line"
    log.info("%s: answers from %s, matched to the gold rows by %s", file, origin, matching)
    _warn_of_doubts(file, texts, answers, gold)
    return SystemAnswers(answers, column, id_column)


def _answer_in(text: str, gold: Headline) -> str:
    """A chat reply or a whole headline gives its number. Any other text stays, and is wrong."""
    if is_answer(text):
        return text
    return answer_in_chat_reply(text, gold.masked_headline.split(BLANK), worked=False) or text


def _refuse_guesses(rows: list[Row], texts: list[str], answers: list[str], gold: Gold) -> None:
    """Where nothing marks the answer the first number is taken, which may be the row's own."""
    counts = ([str(start + n) for n in range(len(rows))] for start in (0, 1))
    is_numbered = answers in counts and answers != [right.answer for right in gold.headlines]
    for row, text, right in zip(rows, texts, gold.headlines, strict=True):
        if (
            (is_numbered or right.masked_headline == BLANK)
            and not is_answer(text)
            and has_unmarked_numbers(text)
        ):
            raise NumfillError(
                f"{row.location}: nothing shows which number of {text!r:.60} is the answer. Give "
                "the answers alone, or a gold file that has the headlines. Do not number the lines."
            )


def _refuse_other_headlines(rows: list[Row], gold: Gold) -> None:
    for row, right in zip(rows, gold.headlines, strict=True):
        own = letters_and_digits(
            str(row.cells.get("maskedheadline") or row.cells.get("cloze") or "")
        )
        # A system may write the blank in its own way, such as `[MASK]`.
        if own and any(
            letters_and_digits(half) not in own for half in right.masked_headline.split(BLANK)
        ):
            raise NumfillError(
                f"{row.location}: its headline is not that of the gold row that it was matched to, "
                f"{right.masked_headline!r:.80}. Put the files in one order, or give both ids."
            )


def _rows(file: DataFile, count: int) -> list[Row]:
    named = file.columns.get("answer")

    def rank(names: Sequence[str]) -> int:
        return column_key(named) in map(column_key, names) if named else header_rank(names)

    expected = f"`{named}`" if named else f"{ANSWER_COLUMNS}. Name the answers with --column NAME"
    layout = Layout(
        rank, expected, _is_a_number, 1 if named else TOP_HEADER_RANK, keeps_empty_rows=True
    )
    try:
        return list(with_mapped_columns(file, read_rows(file, layout)))
    except NoHeaderError:
        if file.columns:
            raise
        return _plain_lines(file, count)


def _is_a_number(line: str) -> bool:
    return is_answer(line.strip().strip('"'))


def _plain_lines(file: DataFile, count: int) -> list[Row]:
    """Read one answer a line. An empty line is an empty answer."""
    text = read_text(file)
    lines = text.removesuffix("\n").split("\n") if text else []
    while len(lines) > count and not lines[-1].strip():
        lines.pop()
    # A table without its header ("0,25", "1,300", ...) would be scored as wrong answers.
    if lines and _TABLE_PREFIX.match(lines[0]):
        raise NumfillError(
            f"{file}, line 1: this looks like a table, so it needs the header ID,Pred. {_IF_HEADED}"
        )
    if len(lines) > count and not _is_a_number(lines[0]):
        raise NumfillError(
            f"{file}: holds {len(lines)} answers for {count} gold rows. {_IF_HEADED}"
        )
    return [
        Row(f"{file}, line {number}", {"answer": line.strip().strip('"')})
        for number, line in enumerate(lines, start=1)
    ]


def _of_gold_count(file: DataFile, rows: list[Row], count: int) -> list[Row]:
    """An empty row is only spacing, unless the answers are too few without it."""
    if faulty := next((row for row in rows if row.fault), None):
        raise NumfillError(f"{faulty.location}: {faulty.fault}")
    filled = [row for row in rows if row.cells]
    if len(filled) == count:
        if gap := next((row for row in rows[:count] if not row.cells), None):
            log.warning(
                "%s: this is empty, and is taken for spacing, not for an answer", gap.location
            )
        return filled
    if len(rows) >= count and not any(row.cells for row in rows[count:]):
        return rows[:count]
    empty = f", and {len(rows) - len(filled)} empty rows," if len(filled) < len(rows) else ""
    raise NumfillError(f"{file}: holds {len(filled)} answers{empty} for {count} gold rows")


def _warn_of_doubts(file: DataFile, texts: list[str], answers: list[str], gold: Gold) -> None:
    if read := [pair for pair in zip(texts, answers, strict=True) if pair[0] != pair[1]]:
        log.info(
            "%s: %d answers were read from text, such as %.60r as %s", file, len(read), *read[0]
        )
    if invalid := [answer for answer in answers if answer and not is_answer(answer)]:
        log.warning("%s: %d answers are not numbers, such as %.40r", file, len(invalid), invalid[0])
    if empty := answers.count(""):
        log.warning("%s: %d answers are empty, and count as wrong", file, empty)
    pairs = zip(answers, gold.headlines, strict=True)
    if floats := sum(answer == f"{right.answer}.0" for answer, right in pairs):
        log.warning(
            "%s: %d answers are wrong only by a last `.0`, as pandas adds to a column with a gap. "
            "The score by value counts them as right.",
            *(file, floats),
        )

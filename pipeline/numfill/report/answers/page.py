"""One offline page: flagged headlines first, and each number beside its marked evidence."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from numfill.report.answers.answered_rows import AnsweredRow, Finding
from numfill.report.rendering import load_template
from numfill.storage.spool import Spool

# A piece of text, and the class of its mark, which is empty for plain text.
_Piece = tuple[str, str]


def as_page(rows: Iterable[AnsweredRow], title: str, flag_word: str) -> Iterator[str]:
    """`flag_word` is what the page calls a number that needs a look."""
    labels: Counter[str] = Counter()
    with Spool() as flagged, Spool() as others, Spool() as skipped:
        for row in rows:
            if row.question.error:
                skipped.add({"id": row.question.id, "error": row.question.error})
            else:
                (flagged if row.is_flagged else others).add(_shown(row))
            labels.update({finding.label for finding in row.findings})
        yield from load_template("answers.html.j2").generate(
            title=title,
            flag_word=flag_word,
            flagged=len(flagged),
            total=len(flagged) + len(others),
            labels=sorted(labels.items()),
            skipped=skipped,
            rows=chain(flagged, others),
        )


def _shown(row: AnsweredRow) -> dict[str, Any]:
    marks = [(each.start, each.end, _mark_of(each)) for each in row.findings]
    return {
        "id": row.question.id,
        "is_flagged": row.is_flagged,
        "headline": _pieces(row.headline, marks),
        "fixed_headline": row.fixed_headline,
        "sources": row.question.sources if row.is_flagged else None,
        "findings": [
            finding._asdict()
            | {
                "number": row.headline[finding.start : finding.end],
                "mark": _mark_of(finding),
                "evidence": _marked_sentences(row.question.sources, finding),
            }
            for finding in row.findings
        ],
    }


def _mark_of(finding: Finding) -> str:
    return "flagged" if finding.is_flagged else "passed"


def _marked_sentences(sources: list[str], finding: Finding) -> list[list[_Piece]]:
    marks: dict[str, list[tuple[int, int, str]]] = {}
    for each in finding.evidence:
        sentence, start, end = each["sentence"], each["start"], each["end"]
        offset = sources[each["source"]].find(sentence, max(0, end - len(sentence)))
        if not 0 <= offset <= start:  # A score may run over two sentences.
            sentence, offset = each["text"], start
        marks.setdefault(sentence, []).append((start - offset, end - offset, "evidence"))
    return [_pieces(sentence, its_marks) for sentence, its_marks in marks.items()]


def _pieces(text: str, marks: list[tuple[int, int, str]]) -> list[_Piece]:
    pieces, position = [], 0
    for start, end, mark in sorted(marks):
        if start >= position:
            pieces += [(text[position:start], ""), (text[start:end], mark)]
            position = end
    return [*pieces, (text[position:], "")]

"""Answers and verdicts as HTML: the offline page of many rows, and the served page's one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any

from numfill.report.answers.answered_rows import AnsweredRow, Finding
from numfill.report.rendering import load_template
from numfill.storage.spool import Spool

# A piece of text, and the indices of the findings that mark it. Plain text has none.
_Piece = tuple[str, list[int]]
# A span, and the index of its finding.
_Mark = tuple[int, int, int]


def as_page(rows: Iterable[AnsweredRow], title: str, flag_word: str) -> Iterator[str]:
    """Flagged headlines come first. `flag_word` is what it calls a number that needs a look."""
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


def as_review(row: AnsweredRow) -> str:
    """A part of a page: one headline whose numbers can be chosen, above its story."""
    shown = _shown(row)
    for finding, its in zip(row.findings, shown["findings"], strict=True):
        before, after = row.headline[: finding.start], row.headline[finding.end :]
        its["others"] = {other: before + other + after for other in finding.others}
    evidence = [(at, each) for at, finding in enumerate(row.findings) for each in finding.evidence]
    story = [
        _pieces(text, [(e["start"], e["end"], at) for at, e in evidence if e["source"] == source])
        for source, text in enumerate(row.question.sources)
    ]
    is_filled = row.headline != row.question.headline
    return load_template("review.html.j2").render(row=shown, story=story, is_filled=is_filled)


def _shown(row: AnsweredRow) -> dict[str, Any]:
    marks = [(each.start, each.end, index) for index, each in enumerate(row.findings)]
    return {
        "id": row.question.id,
        "is_flagged": row.is_flagged,
        "score": row.score,
        "headline": _pieces(row.headline, marks),
        "fixed_headline": row.fixed_headline,
        "sources": row.question.sources if row.is_flagged else None,
        "findings": [
            finding._asdict()
            | {
                "number": row.headline[finding.start : finding.end],
                "mark": "flagged" if finding.is_flagged else "passed",
                "evidence": _marked_sentences(row.question.sources, finding),
            }
            for finding in row.findings
        ],
    }


def _marked_sentences(sources: list[str], finding: Finding) -> list[list[_Piece]]:
    marks: dict[str, list[_Mark]] = {}
    for each in finding.evidence:
        sentence, start, end = each["sentence"], each["start"], each["end"]
        offset = sources[each["source"]].find(sentence, max(0, end - len(sentence)))
        if not 0 <= offset <= start:  # A score may run over two sentences.
            sentence, offset = each["text"], start
        marks.setdefault(sentence, []).append((start - offset, end - offset, 0))
    return [_pieces(sentence, its_marks) for sentence, its_marks in marks.items()]


def _pieces(text: str, marks: list[_Mark]) -> list[_Piece]:
    """Marks may overlap, as two numbers may rest on one passage."""
    edges = sorted({0, len(text), *(edge for mark in marks for edge in mark[:2])})
    return [
        (text[left:right], [index for start, end, index in marks if start <= left < end])
        for left, right in pairwise(edges)
    ]

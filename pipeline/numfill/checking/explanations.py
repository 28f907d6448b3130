"""One plain sentence that says why a number passed or was flagged."""

import regex

from numfill.checking.claims import Claim
from numfill.checking.evidence import Finding
from numfill.checking.verdicts import Judgement
from numfill.corpora.records import BLANK
from numfill.documents import Document
from numfill.quantities import Quantity
from numfill.text.lexicon import concept_of, words_in

# A few words on each side of a number, within its sentence.
_WORDS_BEFORE = regex.compile(r"(?r)(?:\S{0,30}[^\s.?!;:] ){0,6}\S{0,30}")
_WORDS_AFTER = regex.compile(
    r"(?:[^\s.?!]|\.(?=\w)){0,30}(?: (?:[^\s.?!]|\.(?=\w)){1,30}){0,3}(?<![,;:])"
)
_CAPITALISED = regex.compile(r"\b(?!(?:Rs|Kr)\b)(?:\p{Lu}\p{Ll}+\b|A(?=[ -]))")


def explain(claim: Claim, judgement: Judgement, article: Document) -> str:
    agreement, rival = judgement.agreement, judgement.rival
    if judgement.reason == "name":
        return "It is part of a name, and so claims nothing."
    if judgement.is_supported and agreement:
        return _why_supported(agreement, article)
    if judgement.reason == "contradicted" and agreement:
        return _why_contradicted(claim, agreement, article)
    if judgement.reason == "misplaced" and agreement:
        if judgement.support >= 0.5:  # Only a high threshold has flagged it.
            return f"The article says {_in_prose(agreement.given)}, but perhaps of something else."
        quoted = _in_context(agreement.given, article)
        return f'The article gives {agreement.given.text} for something else: "{quoted}".'
    if rival is None:
        return f"The article does not give {_in_prose(claim.quantity)} for this."
    claimed = _in_prose(rival.claimed)
    if rival.derived_by == "count":
        return f"The article names {rival.given.text}, not {claimed}: {_names(rival, article)}."
    if rival.derived_by:
        given = _in_prose(rival.given)
        return f"From {_operands(rival, article)}, the article gives {given}, not {claimed}."
    if judgement.reason == "bound":
        return (
            f"The article says {_in_prose(rival.given)}, which is not {_as_bound(rival.claimed)}."
        )
    has_same_number = rival.claimed.amount == rival.given.amount and rival.given.form != "group"
    if has_same_number and all(
        each.unit and not each.is_money for each in (rival.claimed, rival.given)
    ):
        claimed = _unit_in(claimed, rival.claimed)
    return f"The article says {_in_prose(rival.given)}, not {claimed}."


def _why_supported(agreement: Finding, article: Document) -> str:
    given, claimed = _in_prose(agreement.given), _in_prose(agreement.claimed)
    if agreement.derived_by == "guess":
        return "The article gives no count, and seems to tell of one."
    if agreement.derived_by == "count":
        return f"The article names {given}: {_names(agreement, article)}."
    if agreement.derived_by:
        return f"It follows from {_operands(agreement, article)}."
    if agreement.reason == "stated":
        return f"The article says {given}."
    if agreement.claimed.bound:
        return f"The article says {given}, which is {_as_bound(agreement.claimed)}."
    is_rounded = agreement.reason == "rounded" and agreement.claimed.form != "vague"
    return f"The article says {given}, which {'rounds to' if is_rounded else 'is'} {claimed}."


def _why_contradicted(claim: Claim, agreement: Finding, article: Document) -> str:
    """The model has found the contradiction. These words only name it, where they can."""
    given, blank = agreement.given, claim.masked_sentence.index(BLANK)
    said = _direction(article.text[article.sentence_at(given.start)[0] : given.start])
    if {said, _direction(claim.masked_sentence[:blank])} == {"rise", "fall"}:
        return f"The article gives {_in_prose(given)} for a {said}."
    return f'The article says otherwise of {given.text}: "{_in_context(given, article)}".'


def _direction(words_before: str) -> str | None:
    concepts = map(concept_of, reversed(words_in(words_before)))
    return next((each for each in concepts if each in ("rise", "fall")), None)


def _names(finding: Finding, article: Document) -> str:
    return " ".join(article.text[slice(*finding.evidence[0])].split()).rstrip(".")


def _operands(finding: Finding, article: Document) -> str:
    dateline, news = article.dateline, article.text
    parts = [
        "the article's date" if dateline and start < dateline.end else news[start:end]
        for start, end in sorted(finding.evidence)
    ]
    return _lowered(" and ".join(" ".join(part.split()) for part in parts))


def _in_prose(quantity: Quantity) -> str:
    """Its words lose their capitals, but for a month, a name or `Rs`."""
    if quantity.month or quantity.form == "date" or quantity.label:
        return quantity.phrase
    return _lowered(quantity.phrase)


def _lowered(words: str) -> str:
    return _CAPITALISED.sub(lambda word: word[0].lower(), words)


def _as_bound(quantity: Quantity) -> str:
    """`Tops 100` is `more than 100`."""
    phrase = _in_prose(quantity)
    if not quantity.bound or (quantity.bounds and not phrase.startswith("exceed")):
        return phrase
    return f"{'nearly' if quantity.bound == 'nearly' else 'more than'} {phrase.partition(' ')[2]}"


def _unit_in(phrase: str, quantity: Quantity) -> str:
    """The `years` of `6 years`, or the whole phrase if its unit is a sign or is shortened."""
    unit = regex.search(r"(?<=[ -])\p{L}{4,}$", phrase)
    return unit[0] if unit and quantity.measure.startswith(unit[0][:3]) else phrase


def _in_context(quantity: Quantity, article: Document) -> str:
    news, (start, end) = article.text, quantity.span_with_bounds
    before, after = _WORDS_BEFORE.match(news, 0, start), _WORDS_AFTER.match(news, end)
    return " ".join(
        news[before.start() if before else start : after.end() if after else end].split()
    )

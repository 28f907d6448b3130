"""What the entailment model is asked: does the claim's clause speak of this finding?

The model is poor at arithmetic, and code has already compared the numbers. So the clause is given
the article's own number, and a derivation is put into words. Only the meaning is left to judge.
"""

from numfill.checking.claims import Claim
from numfill.checking.evidence import Evidence, Finding
from numfill.documents import Document, Edit
from numfill.quantities import Quantity
from numfill.quantities.number_words import WORD_OF_SCALE
from numfill.quantities.quantity import Span
from numfill.quantities.units import plural_of

# The model's time grows with these.
_PREMISE_WORDS, _SENTENCE_WORDS = 85, 55
# A further sentence must bring this share of the claim's words.
_LEAST_GAIN = 0.05
# Each names its operands, so that the model can tell whether the claim means those.
_DERIVATIONS = {
    "sum": "Together {large} and {small} make {result} in all.",
    "difference": "So {large} is {result} more than {small}.",
    "rise": "So {large} is {result} more than {small}.",
    "fall": "So {small} is {result} less than {large}.",
    "times": "So {large} is {result} {small}.",
    "percentage": "So {small} is {result} of {large}.",
    "years_between": "There are {result} between {small} and {large}.",
}
_OTHER_DERIVATIONS = {
    "count": "That is {result} in all.",
    "per_head": "That is {result} each.",
    "years_since": "It is now {result} since then.",
    "dateline": "It is now {result}.",
}


def premise_for(evidence: Evidence, finding: Finding) -> str:
    """The finding's sentences, and those that add most of the claim's words, in their own order."""
    article, text = evidence.article, evidence.article.document.text
    own = evidence.sentences_of(finding)
    chosen = {index: _shortened(text, article.span_of(index), finding.evidence) for index in own}

    def add(index: int) -> None:
        words = _shortened(text, article.span_of(index), [])
        if sum(map(len, chosen.values())) + len(words) <= _PREMISE_WORDS:
            chosen.setdefault(index, words)

    for index in evidence.passages:
        gain = evidence.share_of_words([*chosen, index]) - evidence.share_of_words([*chosen])
        if gain >= _LEAST_GAIN or index == evidence.passages[0]:
            add(index)
    if own and own[0]:  # A sentence often leaves its subject to the one before.
        add(own[0] - 1)
    if own and (derivation := _in_words(finding)):
        chosen[own[-1]] = [*chosen[own[-1]], derivation]
    return " ".join(word for index in sorted(chosen) for word in chosen[index])


def hypothesis_for(evidence: Evidence, finding: Finding | None, headline: Document) -> str:
    """The claim's clause, with the finding's number, or else its own.

    Any other wrong number has its own verdict, so here it is made vague.
    """
    claim, text = evidence.claim, headline.text
    edits = [_made_vague(each, evidence) for each in claim.others]
    if finding:
        edits.append(_as_given(finding, claim, text, evidence.article.document.text))
    start, limit = claim.clause
    pieces = []
    for edit in sorted(filter(None, edits), reverse=True):
        if start <= edit.start and edit.end <= limit:
            pieces += [text[edit.end : limit], edit.text]
            limit = edit.start
    return " ".join("".join([text[start:limit], *reversed(pieces)]).split())


def _shortened(text: str, sentence: Span, spans: list[Span]) -> list[str]:
    """The words of a sentence. A long one keeps those around the first span that is in it."""
    start, end = sentence
    middle = min((each for each, _ in spans if start <= each < end), default=start)
    start, end = max(start, middle - 20 * _SENTENCE_WORDS), min(end, middle + 20 * _SENTENCE_WORDS)
    words, before = text[start:end].split(), len(text[start:middle].split())
    first = max(0, min(before - _SENTENCE_WORDS // 2, len(words) - _SENTENCE_WORDS))
    return words[first : first + _SENTENCE_WORDS]


def _in_words(finding: Finding) -> str:
    kind, given = finding.derived_by, finding.given
    if not kind:
        return ""
    result = (finding.claimed if finding.agrees else given).phrase.lower()
    if len(finding.operands) == 2:
        small, large = finding.operands
        if kind == "growth":  # A rise is a share of the smaller amount, and a fall of the larger.
            low, high = (float(each.amount or 0) for each in (small, large))
            change = float(given.amount or 0) / 100
            is_a_rise = abs(low * (1 + change) - high) < abs(high * (1 - change) - low)
            kind = "rise" if is_a_rise else "fall"
        elif given.unit == "times":
            kind, result = "times", given.phrase.lower()
            if (given.amount or 1) < 1:
                small, large, result = large, small, "half of"
        if kind in _DERIVATIONS:
            return _DERIVATIONS[kind].format(small=small.phrase, large=large.phrase, result=result)
    return _OTHER_DERIVATIONS.get(kind, "That is {result}.").format(result=result)


def _as_given(finding: Finding, claim: Claim, headline: str, article: str) -> Edit | None:
    """The edit that puts the finding's number in the claim's place."""
    claimed, given = finding.claimed, finding.given
    if claimed.form == "implied":
        return (
            None
            if finding.agrees
            else Edit(claimed.start, claimed.end, f"changes by {given.phrase}")
        )
    if finding.derived_by:
        return None if finding.agrees else Edit(*claim.span, given.text + claim.blank_ending)
    if finding.agrees and (
        given.form == "implied" or claimed.form in ("vague", "score") or claimed.is_decade
    ):
        return None
    # Code has judged the bound, so it goes. `Toll Tops 40` then needs another verb.
    verb = "reaches " if claimed.bound and not claimed.bounds else ""
    is_alike = all(
        getattr(claimed, name) == getattr(given, name)
        for name in ("unit", "per", "month", "times_of_day")
    )
    is_plain = {claimed.form, given.form} <= {"digits", "words"}
    if finding.reason == "stated" and not ((is_alike and is_plain) or (given.unit and given.parts)):
        return None
    if claimed.has_unit and given.has_unit and not (is_alike and is_plain):
        phrase_end = claimed.phrase_start + len(claimed.phrase)
        is_verbatim = headline.startswith(claimed.phrase, claimed.phrase_start)
        end = phrase_end if is_verbatim else claimed.span_with_unit[1]
        return Edit(claimed.phrase_start, end, verb + given.phrase)
    number = article[given.start : given.end]
    if number == given.text and given.form == "digits":  # The 4 of `4 to 6 million` has a scale.
        number = f"{number} {WORD_OF_SCALE.get(given.scale, '')}".rstrip()
    if (claimed.value or 0) < 0 and (given.value or 0) < 0 and number[0].isdigit():
        number = f"-{number}"  # The article has a word for its sign: `shrank 0.4%`.
    if not is_alike and (finding.reason == "unit" or given.has_unit):
        return Edit(*claimed.span_with_unit, article[slice(*given.span_with_unit)])
    if claimed.bound and finding.reason != "stated":
        lead = article[given.span_with_bounds[0] : given.start]
        return Edit(claimed.phrase_start, claimed.end, verb + lead + number)
    return Edit(claimed.start, claimed.end, number)


def _made_vague(other: Quantity, evidence: Evidence) -> Edit | None:
    """A number that the article has is kept, as it may tell which figure is meant."""
    if other.is_name or other.form == "implied" or other.amount is None:
        return None
    if other.amount in evidence.article.mentions_per_amount:
        return None
    if other.is_year or other.month or other.form == "ordinal":
        return Edit(other.start, other.end, "that year" if other.is_year else "")
    unit = "money" if other.is_money else plural_of(other.unit) if other.unit else ""
    return Edit(other.span_with_bounds[0], other.span_with_unit[1], f"some {unit}".strip())

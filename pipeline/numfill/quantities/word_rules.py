"""The ways of writing a number in words. Each rule reads one, or gives None."""

from dataclasses import replace
from fractions import Fraction

import regex

from numfill.quantities import number_words as english
from numfill.quantities.digit_rules import from_match
from numfill.quantities.quantity import Quantity
from numfill.quantities.typography import GAP, Text, any_of

_VALUES = english.SMALL | english.TENS | {"nought": 0, "oh": 0}
_ONE_TO_NINE = english.ONE_TO_NINE
_DIGIT = rf"(?:{_ONE_TO_NINE}|zero|nought|oh)\b"
_PART = any_of(english.DENOMINATORS)
_SCALE = any_of([*english.SCALE_WORDS, *english.GROUPS])
# After a space, a word that starts a compound is no part of the number: `one third-party app`.
_JOIN = rf"(?:[-–]|\s{{1,3}}(?![a-z]+-(?!and|hundred|{_SCALE})[a-z]))"
_BELOW_100 = rf"(?:{any_of(english.TENS)}(?:{_JOIN}{_ONE_TO_NINE}\b)?|{any_of(english.SMALL)})\b"
# The `three` of `two hundred and three hundred` starts another number.
_HUNDREDS = (
    rf"(?:(?:{_BELOW_100}|a){GAP})?hundred\b"
    rf"(?:{GAP}(?:and{GAP})?(?>{_BELOW_100})(?!{GAP}(?:hundred|{_PART}s?)\b))?"
)
_CARDINAL = rf"(?:{_HUNDREDS}|{_BELOW_100})"
# The tail of a mixed number: `and a half`, `and one half`, `and three quarters`.
AND_A_PART = regex.compile(
    rf"{GAP}and{GAP}(?:(?:a|one){GAP}(?P<part>half|quarter|third)\b"
    r"|(?<=year and )(?P<part>half)\b(?! of)"
    rf"|(?P<count>two|three){GAP}(?P<part>quarter|third)s\b)"
)

_WHOLE = regex.compile(rf"{_CARDINAL}|{_ONE_TO_NINE}(?=fold\b)|a(?={GAP}{_SCALE}\b)")
_WITH_POINT = regex.compile(
    # `At one point five people were inside` has no decimal.
    rf"(?!(?<=\bat\s)one)(?P<whole>{_CARDINAL}|nought){GAP}point(?:{GAP}(?P<digit>{_DIGIT})){{1,6}}"
)
_COUNTED_PARTS = regex.compile(
    rf"(?P<count>one){_JOIN}(?P<part>{_PART})\b|(?P<count>{_ONE_TO_NINE}){GAP}(?P<part>{_PART})s\b"
)
_ONE_PART = regex.compile(rf"(?P<article>an?{GAP})?(?P<part>{_PART})\b")
_ORDINAL = regex.compile(
    rf"(?:(?P<tens>{any_of(english.TENS)})(?!\ssecond){_JOIN})?"
    rf"(?P<last>{any_of(english.ORDINALS)})\b"
)
_IMPLIED = regex.compile(
    rf"{any_of(english.IMPLIED)}\b"
    rf"|an?(?={GAP}(?:year|month|week|day|hour|minute|mile|kilomet(?:re|er)|kilogram|tonne)\b)"
)
_MULTIPLE = regex.compile(rf"{any_of(english.MULTIPLES)}\b")
_A_COUPLE = regex.compile(
    rf"(?:a{GAP})?couple(?:{GAP}of)?(?:{GAP}(?P<hundred>hundred)\b|(?={GAP}{_SCALE}\b))"
)
_LONE_GROUP = regex.compile(r"(?:dozen|decade|century|fortnight)\b")

# These show that `a third` is a fraction. Before a noun, as in `a third victim`, it is a rank.
_AFTER_A_FRACTION = regex.compile(
    r"\s+(?:of|more|less|fewer|higher|lower|larger|smaller|bigger|cheaper|are|were|have|say)\b"
)
_BEFORE_A_FRACTION = regex.compile(
    r"(?<=(?:^|\b(?:by|nearly|almost|about|around|roughly|than|over|under|least|only|just|up|down"
    r"|fell|rose|falls?|rises?|risen|fallen|dropped|grew|jumped|slumped|soared|lost)\s))"
)
_ENDS_A_PHRASE = regex.compile(
    r"\s*(?:[.,;:)]|$)|\s+(?:in|to|since|from|on|over|by|during|after|before|between|within|at|as"
    r"|under|across|amid|for|with|last|this|next|year|compared|and|but|or|when|while|because|if|so"
    r"|said|had|did|do|would|will|could|can)\b"
)
_BEFORE_A_SCALE = regex.compile(
    rf"{GAP}(?:of{GAP})?(?:a{GAP})?(?:{_SCALE}|(?:percentage{GAP})?point|mile)\b"
)
# A headline leaves the article out: `Third of adults smoke`. But `Fifth of May` is a date.
_OPENS_A_HEADLINE = regex.compile(rf"(?<=^|[:'\"] ?)\w+ of (?!{english.MONTH_PATTERN})")
# `the second half` and `half-brother` hold no number, and `the last three quarters` no fraction.
_NOT_A_HALF = regex.compile(
    rf"(?<=\b(?:first|second|1st|2nd|other|better|latter|opening){GAP}|[a-z]{{3}}-)"
    rf"|(?:a{GAP})?half{GAP}(?:time|brother|sister|sibling|staff|mast|way|naked|hearted)"
)
_QUARTERS_OF_A_YEAR = regex.compile(
    r"(?<=\b(?:past|last|first|next|previous|for|after)\s)\w+\squarters?\b(?! of a)"
    r"|\w+\squarters? (?:in a row|running|earlier|ago|later)"
)

# A word that any of these rules can start with.
FIRST_WORDS = frozenset(
    {*_VALUES, *english.ORDINALS, *english.DENOMINATORS, *english.IMPLIED, *english.GROUPS}
    | english.MULTIPLES.keys()
    | {f"{word}fold" for word in english.SMALL}
    | {"a", "an", "hundred"}
)


def counted_parts(text: Text, start: int) -> Quantity | None:
    """`two-thirds`, or `one fifth`."""
    match = _COUNTED_PARTS.match(text.lower, start)
    if not match or _QUARTERS_OF_A_YEAR.match(text.lower, start):
        return None
    return from_match(text, match, "fraction", part_value(match))


def one_part(text: Text, start: int) -> Quantity | None:
    """`half`, `a fifth of`, or the `quarter` of `a quarter-century`."""
    match = _ONE_PART.match(text.lower, start)
    if not match or not _is_a_fraction(text.lower, match):
        return None
    return from_match(text, match, "fraction", Fraction(1, english.DENOMINATORS[match["part"]]))


def _is_a_fraction(lower: str, match: regex.Match[str]) -> bool:
    start, end = match.span()
    if match["part"] == "half":
        return not _NOT_A_HALF.match(lower, start)
    if match["part"] == "quarter" and _BEFORE_A_SCALE.match(lower, end):
        return True
    if not match["article"]:
        return bool(_OPENS_A_HEADLINE.match(lower, start))
    is_led_into = _BEFORE_A_FRACTION.match(lower, start) and _ENDS_A_PHRASE.match(lower, end)
    return bool(is_led_into or _AFTER_A_FRACTION.match(lower, end))


def ordinal(text: Text, start: int) -> Quantity | None:
    """`twelfth`, or `twenty-first`."""
    match = _ORDINAL.match(text.lower, start)
    if not match:
        return None
    value = english.TENS.get(match["tens"], 0) + english.ORDINALS[match["last"]]
    return from_match(text, match, "ordinal", Fraction(value))


def with_point(text: Text, start: int) -> Quantity | None:
    """`two point five`."""
    match = _WITH_POINT.match(text.lower, start)
    if not match:
        return None
    decimals = "".join(str(_VALUES[word]) for word in match.captures("digit"))
    step = Fraction(1, 10 ** len(decimals))
    return from_match(
        text, match, "words", _count(match["whole"]) + int(decimals) * step, step=step
    )


def whole(text: Text, start: int) -> Quantity | None:
    """`two hundred and five`, or the `a` of `a million`. The reader adds the larger scales."""
    match = _WHOLE.match(text.lower, start)
    return from_match(text, match, "words", Fraction(_count(match[0]))) if match else None


def a_couple(text: Text, start: int) -> Quantity | None:
    """`a couple hundred`, or the `a couple of` of `a couple of million`."""
    match = _A_COUPLE.match(text.lower, start)
    value = Fraction(200 if match and match["hundred"] else 2)
    return from_match(text, match, "words", value) if match else None


def multiple(text: Text, start: int) -> Quantity | None:
    """`twice`, `doubled` or `halves`."""
    match = _MULTIPLE.match(text.lower, start)
    if not match:
        return None
    return replace(from_match(text, match, "implied", english.MULTIPLES[match[0]]), unit="times")


def lone_group(text: Text, start: int) -> Quantity | None:
    """The `decade` of `last decade`."""
    match = _LONE_GROUP.match(text.lower, start)
    return from_match(text, match, "group", Fraction(english.GROUPS[match[0]])) if match else None


def implied(text: Text, start: int) -> Quantity | None:
    """`twins`, or the `a` of `a year`."""
    match = _IMPLIED.match(text.lower, start)
    if not match:
        return None
    return from_match(text, match, "implied", Fraction(english.IMPLIED.get(match[0], 1)))


def part_value(match: regex.Match[str]) -> Fraction:
    """The value of a match that has the groups `count`, which may be empty, and `part`."""
    return Fraction(_VALUES.get(match["count"], 1), english.DENOMINATORS[match["part"]])


def _count(words: str) -> int:
    """The value of a number below ten thousand. A bare `a` is 1."""
    total = 0
    for word in regex.findall(r"[a-z]+", words):
        if word == "hundred":
            total = (total or 1) * 100
        elif word != "and":
            total += _VALUES.get(word, 1)
    return total


# The first rule that reads something wins.
RULES = (
    counted_parts,
    one_part,
    ordinal,
    with_point,
    a_couple,
    whole,
    lone_group,
    multiple,
    implied,
)

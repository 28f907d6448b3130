"""Numbers of several parts: `2 dozen`, `a year and a half`, `2 crore 50 lakh`, `7lb 8oz`.

Each step takes the number that has been read so far, and returns it with what follows, if that is
part of it.
"""

from dataclasses import replace
from fractions import Fraction

import regex

from numfill.quantities import digit_rules, word_rules
from numfill.quantities import number_words as english
from numfill.quantities.measures import unit_after
from numfill.quantities.quantity import Form, Quantity, step_of
from numfill.quantities.scales import scale_after, scale_word_after
from numfill.quantities.typography import GAP, Text, any_of
from numfill.quantities.units import conversion, is_smaller

_OF_A = regex.compile(rf"(?:{GAP}of)?{GAP}an?\b")
_GROUP = regex.compile(rf"{GAP}(?P<word>{any_of(english.GROUPS)})\b")
_HUNDRED = regex.compile(rf"{GAP}hundred\b")
_BEFORE_A_SMALLER_PART = regex.compile(rf",?{GAP}(?P<and>and{GAP})?")
_TIME_SINCE = regex.compile(r" \p{L}+ (?:ago|later|earlier)\b")
# `a year and a half` is one number, but `two cars and a third car` is not.
_ENDS_A_MIXED_NUMBER = regex.compile(
    r"(?<=half)(?![ -](?:brother|sister|dozen))|(?<=s)"
    r"|\s*(?:[.,;]|$)|\s(?:of|ago|later|to|in|for)\b"
)
_SMALLER_UNITS = {
    "foot": ("inch",),
    "stone": ("pound",),
    "pound": ("ounce", "penny"),
    "kilogram": ("gram",),
    "metre": ("centimetre",),
    "year": ("month", "day"),
    "day": ("hour",),
    "hour": ("minute",),
    "minute": ("second",),
}
_BETWEEN_UNITS = regex.compile(r"\.?,? (?:and )?|-|")
# A height may shorten its inches, or leave them out: `6ft 2in`, `6-foot-2`, `6'2"`.
_INCHES = regex.compile(
    r""" ?in(?:\b(?<! in)|\.| tall)|"|”|''"""
    r"|(?<=(?:foot|ft)[ -]\w+)(?![\w/%]|(?<!-\w+)[ -]\p{L}+s\b)"
)
# In `$45, 30 cents above the offer`, the second amount is one of its own.
_COMPARES = regex.compile(
    r" (?:above|below|more|less|fewer|later|earlier|\p{L}+er than|after|before)\b"
)


def with_all_parts(text: Text, number: Quantity, is_money: bool) -> Quantity:
    if number.value is None or number.form in ("ordinal", "roman"):
        return number
    if number.form == "group":
        return replace(number, unit=english.UNIT_OF_GROUP.get(number.text.lower(), ""))
    if number.form != "implied":
        number = _with_group(text, _as_mixed_number(text, number))
        if number.form == "group":
            return number
        number = _with_scale(text, number, is_money)
    if number.scale > 1:
        return _with_smaller_parts(text, number)
    return _with_unit_inside(text, number)


def mixed_measure(text: Text, large: Quantity, small: Quantity) -> Quantity | None:
    """Two neighbours as one, in the first one's unit: `2 hours 30 minutes`, `$6 and 75 cents`."""
    between, end = (large.span_with_unit[1], small.span_with_unit[0]), small.span_with_unit[1]
    if text.lower[slice(*between)] == "'" and not large.unit:
        large, between = replace(large, unit="foot"), (between[1], between[1])
    if not large.unit or not _BETWEEN_UNITS.fullmatch(text.lower, *between):
        return None
    if large.unit == "foot" and not small.unit and (inches := _INCHES.match(text.lower, end)):
        small, end = replace(small, unit="inch"), inches.end()
    if large.unit == "hour" and text.lower[small.start + len(small.text) : end] == "m":
        small = replace(small, unit="minute", scale=1)
    link = text.lower[slice(*between)]
    is_a_new_sentence = link == ". " and large.unit not in ("foot", "pound")
    if is_a_new_sentence or ("," in link and (large.is_money or _COMPARES.match(text.lower, end))):
        return None
    last = large.parts[-1] if large.parts else large
    if small.unit == "penny" and large.unit == "pound":
        large = replace(large, unit="GBP")
    is_change = large.is_money and small.is_money and is_smaller(small.unit, large.unit)
    is_whole = all(
        each.form in ("digits", "words") and each.scale == 1 and each.value == int(_amount(each))
        for each in (last, small)
    )
    steps = conversion(small.unit, large.unit)
    if not (is_whole and steps and (is_change or small.unit in _SMALLER_UNITS.get(last.unit, ()))):
        return None
    step = 1 / steps[0][1]
    if not 0 < _amount(small) * step < 1 or _amount(large) < 0:
        return None
    return replace(
        _widened(text, large, end, _amount(large) + _amount(small) * step, "fraction"),
        step=step,
        unit=large.unit,
        bounds=large.bounds,
        span_with_unit=(large.span_with_unit[0], end),
        span_with_bounds=(large.span_with_bounds[0], end),
        parts=(*(large.parts or (large,)), small),
    )


def _as_mixed_number(text: Text, number: Quantity) -> Quantity:
    """`two and a half`, `2 and three quarters`."""
    part = word_rules.AND_A_PART.match(text.lower, number.end)
    if not part or _amount(number).denominator > 1:
        return number
    has_more = (
        unit_after(text, part.end())
        or _GROUP.match(text.lower, part.end())
        or scale_word_after(text, part.end()).factor > 1
    )
    if not has_more and not _ENDS_A_MIXED_NUMBER.match(text.lower, part.end()):
        return number
    form: Form = "words" if number.form == "words" else "fraction"
    return _widened(text, number, part.end(), _amount(number) + word_rules.part_value(part), form)


def _with_group(text: Text, number: Quantity) -> Quantity:
    """`2 dozen`, `15 hundred`, `half a century`, `a decade and a half`."""
    if number.form == "digits" and (hundred := _HUNDRED.match(text.lower, number.end)):
        return _widened(text, number, hundred.end(), _amount(number) * 100, "words")
    group = _GROUP.match(text.lower, _after_of_a(text, number))
    # In `3 decades`, as in `3 years`, the number is 3.
    if not group or (number.form == "digits" and group["word"] != "dozen"):
        return number
    count, end = _amount(number), group.end()
    if part := _part_after(text, end):
        count, end = count + word_rules.part_value(part), part.end()
    grouped = _widened(text, number, end, count * english.GROUPS[group["word"]], "group")
    return replace(grouped, unit=english.UNIT_OF_GROUP.get(group["word"], ""))


def _with_scale(text: Text, number: Quantity, is_money: bool) -> Quantity:
    """`3.4m`, `two million`, `three quarters of a million`."""
    if text.lower[number.end - 1].isalpha():
        scale = scale_word_after(text, _after_of_a(text, number))
    else:
        scale = scale_after(text, _after_of_a(text, number), is_money=is_money)
    return replace(number, scale=scale.factor, end=scale.end) if scale.factor > 1 else number


def _with_smaller_parts(text: Text, number: Quantity) -> Quantity:
    """`a million and a half`, `two thousand and five`, `2 crore 50 lakh`."""
    last_scale = number.scale
    if _amount(number) % last_scale:
        return number
    if part := _part_after(text, number.end):
        amount = _amount(number) + word_rules.part_value(part) * last_scale
        return _widened(text, number, part.end(), amount, "words")
    while last_scale > 1 and (smaller := _smaller_part(text, number, last_scale)):
        number = _widened(text, number, smaller.end, _amount(number) + _amount(smaller), "words")
        last_scale = smaller.scale
    return number


def _smaller_part(text: Text, number: Quantity, last_scale: int) -> Quantity | None:
    link = _BEFORE_A_SMALLER_PART.match(text.lower, number.end)
    if not link:
        return None
    in_digits = text.lower[number.start].isdigit()
    part = (digit_rules.decimal if in_digits else word_rules.whole)(text, link.end())
    if part is None:
        return None
    scale = scale_word_after(text, part.end)
    part = replace(part, scale=scale.factor, end=scale.end)
    if _amount(part) >= last_scale:
        return None
    if in_digits:  # `$2 million, 300 of them` is two numbers.
        return part if link[0] == " " and part.scale > 1 else None
    if _amount(part) >= 100:
        return part
    # `two thousand and five` is one number, but `a million two years ago` is not.
    is_apart = "," in link[0] or _TIME_SINCE.match(text.lower, part.end)
    return part if last_scale == 1000 and not is_apart else None


def _with_unit_inside(text: Text, number: Quantity) -> Quantity:
    """`a year and a half`, `half an hour`."""
    unit = unit_after(text, position := _after_of_a(text, number))
    if unit is None:
        return number
    if position > number.end:
        return replace(
            _widened(text, number, unit.edge, _amount(number), "fraction"), unit=unit.name
        )
    if _amount(number).denominator == 1 and (part := _part_after(text, unit.edge)):
        amount = _amount(number) + word_rules.part_value(part)
        return replace(_widened(text, number, part.end(), amount, "fraction"), unit=unit.name)
    return number


def _part_after(text: Text, position: int) -> regex.Match[str] | None:
    """The `and a half` after a scale, group or unit, unless it starts a number of its own."""
    part = word_rules.AND_A_PART.match(text.lower, position)
    if not part or not _ENDS_A_MIXED_NUMBER.match(text.lower, part.end()):
        return None
    has_own_scale = scale_word_after(text, part.end()).factor > 1
    return None if has_own_scale or _OF_A.match(text.lower, part.end()) else part


def _after_of_a(text: Text, number: Quantity) -> int:
    """The position after the `of a` in `a quarter of a`, or else the number's end."""
    is_a_part = number.form == "fraction" and _amount(number) < 1
    match = _OF_A.match(text.lower, number.end) if is_a_part else None
    return match.end() if match else number.end


def _widened(text: Text, number: Quantity, end: int, value: Fraction, form: Form) -> Quantity:
    written = text.original[number.start : end]
    return Quantity(number.start, end, written, form, value, step=step_of(value))


def _amount(number: Quantity) -> Fraction:
    return number.amount or Fraction(0)

"""Numbers of several parts: `2 dozen`, `a year and a half`, `two million three hundred thousand`.

Each step takes the number that has been read so far, and returns it with what follows, if that is
part of it.
"""

from dataclasses import replace
from fractions import Fraction

import regex

from numfill.text import number_words as english
from numfill.text.quantities import digit_rules, word_rules
from numfill.text.quantities.quantity import Form, Quantity, step_of
from numfill.text.quantities.scales import MeaningOfM, scale_after, scale_word_after
from numfill.text.quantities.typography import GAP, Text, any_of
from numfill.text.quantities.units import unit_after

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


def with_all_parts(text: Text, number: Quantity, is_money: bool, bare_m: MeaningOfM) -> Quantity:
    if number.value is None or number.form in ("ordinal", "roman"):
        return number
    if number.form == "group":
        return replace(number, unit=english.UNIT_OF_GROUP.get(number.text.lower(), ""))
    if number.form != "implied":
        number = _with_group(text, _as_mixed_number(text, number))
        if number.form == "group":
            return number
        number = _with_scale(text, number, is_money, bare_m)
    if number.scale > 1:
        return _with_smaller_parts(text, number)
    return _with_unit_inside(text, number)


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


def _with_scale(text: Text, number: Quantity, is_money: bool, bare_m: MeaningOfM) -> Quantity:
    """`3.4m`, `two million`, `three quarters of a million`."""
    if text.lower[number.end - 1].isalpha():
        scale = scale_word_after(text, _after_of_a(text, number))
    else:
        scale = scale_after(text, _after_of_a(text, number), is_money=is_money, bare_m=bare_m)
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

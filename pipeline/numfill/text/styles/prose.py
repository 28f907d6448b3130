"""Write numbers as a feature writer does: `a quarter`, `two dozen`, `a year and a half`."""

import random
from fractions import Fraction

import regex

from numfill.quantities import Quantity
from numfill.quantities import number_words as english
from numfill.text.styles.rewriting import with_quantities_replaced

_WORD_OF = {value: word for word, value in (english.SMALL | english.TENS).items()}
_SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_PART_OF = {value: word for word, value in english.DENOMINATORS.items()} | {4: "quarter"}
# Whole phrases, each with others that mean the same.
_PHRASES = {
    "9/11": ["Sept. 11", "September 11", "11 September"],
    "18 months": ["a year and a half"],
    "30 months": ["two and a half years"],
    "six months": ["half a year"],
    "two weeks": ["a fortnight"],
    "36 hours": ["a day and a half"],
    "48 hours": ["two days"],
    "72 hours": ["three days"],
    "15 minutes": ["a quarter of an hour"],
    "30 minutes": ["half an hour"],
    "45 minutes": ["three quarters of an hour"],
    "90 minutes": ["an hour and a half"],
    "15 years": ["a decade and a half"],
    "25 years": ["a quarter of a century"],
    "50 years": ["half a century"],
}
_PHRASE = regex.compile(r"(?<![\w.,/-])\L<phrases>(?![\w/-])", phrases=list(_PHRASES))
_ROUND_PERCENTAGE = regex.compile(r"(?<![\w.,-])([1-9]0|25|75)(?:%| percent\b)")
_MAX_WORDS = 6


def in_prose(article: str, rng: random.Random) -> str:
    """Each number that can be said in a few words may be."""

    def spelled(quantity: Quantity) -> str | None:
        amount = quantity.amount
        stands_alone = article[quantity.start - 1 : quantity.start] in ("", " ")
        is_followed = article[quantity.end : quantity.end + 1] not in (" ", ",", ".")
        looks_like_a_year = len(quantity.text) == 4 and quantity.text.isdecimal()
        if quantity.form != "digits" or amount is None or amount <= 0 or quantity.is_name:
            return None
        if not stands_alone or is_followed or looks_like_a_year or rng.random() < 0.3:
            return None
        words = rng.choice(ways_to_say(amount))
        return words if len(words.split()) <= _MAX_WORDS else None

    article = _PHRASE.sub(lambda phrase: rng.choice(_PHRASES[phrase[0]]), article)
    article = _ROUND_PERCENTAGE.sub(
        lambda found: as_a_fraction(Fraction(int(found[1]), 100)), article
    )
    return with_quantities_replaced(article, spelled)


def ways_to_say(amount: Fraction) -> list[str]:
    """For a positive amount that has a few decimals at most."""
    ways = [in_words(amount)]
    if amount % 12 == 0 and amount <= 48:
        dozens = amount // 12
        ways += [f"{dozens} dozen", "a dozen" if dozens == 1 else f"{_WORD_OF[dozens]} dozen"]
    for scale, word in {10**9: " billion", 10**6: " million", 1: ""}.items():
        whole, part = divmod(amount, scale)
        if whole == 0 and scale > 1 and Fraction(part, scale).denominator in (2, 4):
            ways.append(f"{as_a_fraction(part / scale)} of a{word}")
        elif 0 < whole < 100 and 2 * part == scale:
            count = in_words(Fraction(whole))
            ways += [f"{whole}½{word}", f"{count} and a half{word}"]
            ways += [f"{count}{word} and a half"]
    return ways


def as_a_fraction(value: Fraction) -> str:
    part = _PART_OF[value.denominator]
    if value.numerator > 1:
        return f"{_WORD_OF[value.numerator]}-{part}s"
    return "half" if part == "half" else f"a {part}"


def in_words(amount: Fraction) -> str:
    whole, part = divmod(amount, 1)
    if part and whole < 1000:
        decimals = f"{int(part * 10**6):06}".rstrip("0") or "0"
        return " ".join([in_words(Fraction(whole)), "point", *(_WORD_OF[int(d)] for d in decimals)])
    if part:  # Nobody says such a number.
        return f"{float(amount):,}"
    for scale, word in _SCALES.items():
        if whole >= scale:
            count, rest = divmod(whole, scale)
            link = " and " if rest < 100 and scale <= 1000 else " "
            tail = link + in_words(Fraction(rest)) if rest else ""
            return f"{in_words(Fraction(count))} {word}{tail}"
    return _WORD_OF.get(whole) or f"{_WORD_OF[whole // 10 * 10]}-{_WORD_OF[whole % 10]}"

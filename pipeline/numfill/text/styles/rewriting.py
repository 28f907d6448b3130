"""Rewrite an article and its headline in a newsroom's style. The blank's answer stays the same."""

import datetime
from collections.abc import Callable

import regex

from numfill.quantities import Quantity, quantities_in
from numfill.quantities.number_words import MONTH_PATTERN, SCALE_LETTERS
from numfill.text.dates import find_dateline
from numfill.text.styles.newsrooms import Newsroom

_DOLLAR_SIGN = regex.compile(r"\$(?=[0-9_.])")
_PERCENT = regex.compile(r"(?<=[0-9])(?:%| percent\b)")
_MONTH_AND_DAY = regex.compile(
    rf"\b(?=\p{{Lu}})(?i:({MONTH_PATTERN})) ([0-9]{{1,2}})\b(?![:,.][0-9])"
)
_SCALE_OF_BLANK = regex.compile(r"(?<=_)[KMBT]\b")
_WORD = regex.compile(r"(?<![\p{L}_0-9])\p{L}+")


def article_in_style(article: str, newsroom: Newsroom) -> str:
    dateline = find_dateline(article)
    body = article[dateline.end :].lstrip() if dateline else article
    body = _PERCENT.sub(newsroom.percent, _amounts_in_style(body, newsroom))
    if newsroom.day_first:
        body = _MONTH_AND_DAY.sub(lambda date: f"{date[2]} {date[1].rstrip('.')}", body)
    year, month, day = dateline.date if dateline else (None, None, None)
    if year and month and day:
        return newsroom.dateline.format(date=datetime.date(year, month, day)) + body
    return body


def headline_in_style(headline: str, article: str, newsroom: Newsroom) -> str:
    """The article shows which words are names, and so keep their capital."""
    headline = in_sentence_case(headline, article)
    headline = _SCALE_OF_BLANK.sub(
        lambda letter: newsroom.blank_scales.get(SCALE_LETTERS[letter[0]], letter[0]), headline
    )
    return _amounts_in_style(headline, newsroom)


def in_sentence_case(headline: str, article: str) -> str:
    words = set(_WORD.findall(article))

    def recased(word: regex.Match[str]) -> str:
        is_a_name = word[0] in words and word[0].lower() not in words
        keeps_case = word.start() == 0 or is_a_name or (len(word[0]) > 1 and not word[0].istitle())
        return word[0] if keeps_case else word[0].lower()

    return _WORD.sub(recased, headline)


def with_quantities_replaced(text: str, replacement: Callable[[Quantity], str | None]) -> str:
    """Put what `replacement` gives for each quantity in place of its span. None leaves it."""
    pieces, position = [], 0
    for quantity in quantities_in(text):
        if (written := replacement(quantity)) is not None:
            pieces += [text[position : quantity.start], written]
            position = quantity.end
    return "".join([*pieces, text[position:]])


def _amounts_in_style(text: str, newsroom: Newsroom) -> str:
    def in_style(quantity: Quantity) -> str | None:
        amount = quantity.amount
        is_a_rank = text.startswith("th", quantity.end - 2)  # `the 3 millionth visitor`
        if quantity.form != "digits" or amount is None or amount <= 0 or is_a_rank:
            return None
        if quantity.scale in newsroom.scales and quantity.scale > 1000:
            return newsroom.grouped(quantity.text) + newsroom.scales[quantity.scale]
        if quantity.scale <= 1000 and "," not in quantity.text:
            return None
        in_full = newsroom.grouped(str(amount)) if amount.denominator == 1 else None
        return newsroom.at_own_scale(amount) or in_full

    return _DOLLAR_SIGN.sub(newsroom.currency, with_quantities_replaced(text, in_style))

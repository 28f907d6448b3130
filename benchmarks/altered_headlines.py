"""Plant errors in a gold headline: another number, the opposite sense, another subject."""

import random
from decimal import Decimal

import regex

from numfill.corpora.records import BLANK, Headline
from numfill.quantities.numerals import numbers_in, same_number, value_of
from numfill.text.sentences import split_dateline, split_sentences


def stated_numbers(row: Headline, rng: random.Random) -> dict[str, str]:
    """`invented` is a near number that the article lacks, and `swapped` another that it holds."""
    answer = row.answer or ""
    held = [n for n in numbers_in(split_dateline(row.news)[1]) if value_of(n) is not None]
    stated = {"true": answer}
    if (value := value_of(answer)) is not None:
        step = Decimal(1).scaleb(-len(answer.partition(".")[2]))
        reach = 20 if len(answer) == 4 else max(9, int(value / step) // 2)
        near = (str(value + step * rng.randint(-reach, reach)) for _ in range(100))
        unheld = (
            n for n in near if n[0] != "-" and not any(same_number(n, h) for h in [answer, *held])
        )
        if invented := next(unheld, None):
            stated["invented"] = invented
    if others := [n for n in held if not same_number(n, answer) and n[0] != "-"]:
        stated["swapped"] = rng.choice(others)
    return stated


# Either word of a pair turns a headline into its opposite.
OPPOSITES = (
    "up/down rises/falls rise/fall rose/fell gains/loses jumps/drops soars/plunges climbs/sinks "
    "wins/loses won/lost raises/cuts adds/cuts hires/fires more/fewer high/low highest/lowest "
    "profit/loss buys/sells opens/closes gets/avoids kills/injures killed/rescued dead/hurt "
    "die/survive dies/survives approves/rejects missing/found oldest/youngest best/worst "
    "men/women boy/girl before/after"
)
THINGS = ("Killed", "Injured", "Arrested", "Homes", "Jobs", "Schools", "Cars", "Lawsuits", "Votes")
_PAIRS = [pair.split("/") for pair in OPPOSITES.split()]
_OPPOSITE_OF = dict(_PAIRS) | {second: first for first, second in _PAIRS}


def with_opposite(masked_headline: str) -> str | None:
    """The word nearest the blank that has an opposite is turned into it."""
    blank = masked_headline.index(BLANK)
    words = [
        w for w in regex.finditer(r"\b\p{L}+\b", masked_headline) if w[0].lower() in _OPPOSITE_OF
    ]
    word = min(words, key=lambda each: abs(each.start() - blank), default=None)
    if word is None:
        return None
    opposite = _OPPOSITE_OF[word[0].lower()].title()
    return masked_headline[: word.start()] + opposite + masked_headline[word.end() :]


def with_other_thing(row: Headline, rng: random.Random) -> str | None:
    """The number counts something that the article does not tell of."""
    counted = regex.search(
        rf"(?<=(?<!\$){BLANK}[KM]? )(?:\w+s|Dead|Killed|People)\b", row.masked_headline
    )
    others = [each for each in THINGS if each.lower()[:4] not in row.news.lower()]
    if not counted or not others:
        return None
    masked = row.masked_headline
    return masked[: counted.start()] + rng.choice(others) + masked[counted.end() :]


def with_other_subject(row: Headline, rng: random.Random) -> str | None:
    """A name that opens the headline gives way to one that is never in a sentence with it."""
    subject = regex.match(r"\p{Lu}\p{Ll}{2,}(?= \p{Lu}|'s)", row.masked_headline)
    names = set(regex.findall(r"(?<=\p{Ll},? )\p{Lu}\p{Ll}{3,}(?= \p{Ll}|'s)", row.news))
    if not subject or subject[0] not in names:
        return None
    beside = " ".join(each for each in split_sentences(row.news) if subject[0] in each)
    others = sorted(name for name in names if name not in beside + row.masked_headline)
    return rng.choice(others) + row.masked_headline[subject.end() :] if others else None


def without_the_fact(row: Headline) -> str:
    """The article, less every sentence that holds the answer."""
    kept = (
        sentence
        for sentence in split_sentences(row.news)
        if not any(same_number(number, row.answer or "") for number in numbers_in(sentence))
    )
    return " ".join(kept)

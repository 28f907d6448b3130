"""Give a training headline a second number, since NumHG's folds have none.

Without them, the ranker could not learn that a number already in the headline is seldom the answer.
The number is another of the article's, added in one of the ways that editors add one.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import regex

from numfill.corpora.records import BLANK, Headline
from numfill.grounding.mentions import Mention, read_article
from numfill.grounding.relevance import Relevance
from numfill.quantities.number_words import SCALE_LETTERS
from numfill.quantities.numerals import has_digit, in_digits, same_number
from numfill.quantities.units import is_smaller
from numfill.storage.digests import digest
from numfill.text.lexicon import concept_of, words_in

# Takes a headline, a mention and its number as a headline writes it. None if it does not apply.
_Pattern = Callable[[str, Mention, str], str | None]

_TOLLS = {"death": "Dead", "injury": "Hurt", "missing": "Missing", "arrest": "Arrested"}
_UNITS_OF_TIME = ("minute", "hour", "day", "week", "month", "year")
_PEOPLE = ("man", "woman", "boy", "girl", "teen", "mom", "dad", "student", "son", "daughter")
# A number can go before a noun that follows one of these, or that opens the headline.
_BEFORE_A_NOUN = r"(?<=^|: |\b(?:of|for|in|on|to|with|from|at|by|after|over|as|\p{L}{3,}[^s']s) )"
_ENDS_IN_A_PHRASE = regex.compile(r"(?i)\b(?:in|for|after|since|by|over|at|on)\b[^,:;]{0,14}$")
_ASKS_FOR_A_TIME = regex.compile(rf"(?i)(?:\bat |'){BLANK}|{BLANK}s\b")
_AFFAIRS = ("heist", "robbery", "scam", "scheme", "fraud", "deal", "lawsuit", "suit", "settlement")
_PLURAL = regex.compile("[^su]s$")
_MOST_RELEVANT = 2
_SHARED_WORDS = 2


def with_second_numbers(rows: Sequence[Headline], share: float, seed: int) -> list[Headline]:
    """Add a number to this share of the headlines, or to all that can take one, if those are fewer.

    `____ Dead in Crash` may become `____ Dead in Crash; 12 Hurt`.
    """
    seeds = [digest(seed, row.news, row.masked_headline) for row in rows]
    changed, wanted = list(rows), round(share * len(rows))
    for index in sorted(range(len(rows)), key=lambda index: seeds[index]):
        if wanted and (headlines := list(_with_each_number(rows[index]))):
            headline = random.Random(seeds[index]).choice(headlines[:_MOST_RELEVANT])
            changed[index] = replace(rows[index], masked_headline=headline)
            wanted -= 1
    return changed


def _with_each_number(row: Headline) -> Iterator[str]:
    """A headline for each mention that fits and is not the answer, most relevant first."""
    headline, article = row.masked_headline, read_article(row.news)
    if has_digit(headline):
        return
    relevance = Relevance(article, headline)
    # A headline that asks for a year, an age or a duration has no room for another time.
    is_about_time = relevance.blank.context.unit in _UNITS_OF_TIME or _ASKS_FOR_A_TIME.search(
        headline
    )
    is_a_year = regex.fullmatch("(?:1[0-9]|20)[0-9]{2}", row.answer or "")
    timely = () if is_about_time or is_a_year else (_as_a_year, _as_a_duration)
    for mention in relevance.best_mentions:
        quantity = mention.quantity
        if quantity.form not in ("digits", "words") or quantity.is_name or mention.amount < 2:
            continue
        if quantity.is_money and is_smaller(quantity.unit, "$"):
            continue
        number = _in_headline_style(mention)
        spellings = (number.strip("$KMBT"), in_digits(mention.amount) or "", quantity.text[-2:])
        if any(same_number(each, row.answer or "") for each in spellings):
            continue
        patterns: list[_Pattern] = [_before_its_noun, _as_an_age, _as_a_toll]
        # These add a whole phrase, which fits only if its sentence tells the headline's story.
        if len(relevance.match(mention).sentence & relevance.near_blank.keys()) >= _SHARED_WORDS:
            patterns += [_as_a_price, *timely]
        yield from filter(None, (pattern(headline, mention, number) for pattern in patterns))


def _in_headline_style(mention: Mention) -> str:
    if mention.quantity.is_year:
        return mention.quantity.text
    sign = "$" if mention.quantity.is_money else ""
    for letter, scale in reversed(SCALE_LETTERS.items()):
        if mention.amount >= scale:
            decimals = 1 if mention.amount < 10 * scale else 0
            return f"{sign}{in_digits(round(mention.amount / scale, decimals))}{letter}"
    return f"{sign}{in_digits(round(mention.amount, 2))}"


def _before_its_noun(headline: str, mention: Mention, number: str) -> str | None:
    """`Fire Destroys 40 Homes`, or `Man Gets $5K Tip`, for a noun that the headline has."""
    if (mention.quantity.unit and not mention.quantity.is_money) or mention.quantity.is_year:
        return None
    phrase = takewhile(lambda token: token.stem and token.text.islower(), mention.context.after[:2])
    nouns = [noun.text for noun in phrase if mention.quantity.is_money or _PLURAL.search(noun.text)]
    pattern = rf"(?i){_BEFORE_A_NOUN}\L<nouns>(?![\w'])"
    noun = regex.search(pattern, headline, nouns=nouns) if nouns else None
    return f"{headline[: noun.start()]}{number} {headline[noun.start() :]}" if noun else None


def _as_an_age(headline: str, mention: Mention, number: str) -> str | None:
    """`Woman, 84, Pulled From Rubble`."""
    before, after = mention.context.before, mention.context.after
    is_set_off = before[0].text == after[0].text == "," and before[1].concept == "name"
    is_years_old = mention.quantity.unit == "year" and "old" in (after[1].text, after[2].text)
    if not (is_set_off or is_years_old) or mention.amount > 110 or BLANK + "," in headline:
        return None
    nouns = {token.text.lower() for token in after[:6]}.intersection(_PEOPLE)
    names = sorted([before[1].text, "man", "woman"] if is_set_off else nouns)
    person = regex.match(r"(?i)(?:\p{L}+ )?\L<names>(?= \p{L})", headline, names=names)
    return f"{person[0]}, {number},{headline[person.end() :]}" if names and person else None


def _as_a_toll(headline: str, mention: Mention, number: str) -> str | None:
    """`____ Dead in Crash; 12 Hurt`."""
    context = mention.context
    concepts = [token.concept for token in (*context.after[:3], context.before[0])]
    toll = next((concept for concept in concepts if concept in _TOLLS), None)
    is_a_count = not (mention.quantity.unit or mention.quantity.is_year)
    if toll is None or not is_a_count:
        return None
    tolls_in_headline = _TOLLS.keys() & map(concept_of, words_in(headline))
    if not tolls_in_headline or toll in tolls_in_headline:
        return None
    return _extended(headline, f"; {number} {_TOLLS[toll]}")


def _as_a_year(headline: str, mention: Mention, number: str) -> str | None:
    """`Storms Killed ____ in 2010`."""
    preposition = mention.context.before[0].text.lower()
    if not mention.quantity.is_year or preposition not in ("in", "since", "by", "until"):
        return None
    return _with_phrase(headline, preposition, number)


def _as_a_duration(headline: str, mention: Mention, number: str) -> str | None:
    """`____ Found Alive After 10 Days`, or `10 Years Later, ____ Arrested`."""
    unit, context = mention.quantity.unit, mention.context
    if unit not in _UNITS_OF_TIME or unit in headline.lower() or context.touching[1] == "-":
        return None
    duration = f"{number} {unit.title()}s"
    if context.after[1].text in ("ago", "later", "after", "earlier"):
        return None if regex.search("[,:]", headline) else f"{duration} Later, {headline}"
    preposition = context.before[0].text.lower()
    is_led_into = preposition in ("in", "for", "after", "over", "within")
    return _with_phrase(headline, preposition, duration) if is_led_into else None


def _as_a_price(headline: str, mention: Mention, number: str) -> str | None:
    """`____-Year-Old Wine Sells for $5K`, or `____ Arrested in $2M Heist`."""
    if not mention.quantity.is_money or "$" in headline:
        return None
    before, noun = mention.context.before, mention.context.after[0]
    if before[1].text == "for":
        return _with_phrase(headline, "for", number)
    if noun.text in _AFFAIRS:
        return _with_phrase(headline, "in", f"{number} {noun.text.title()}")
    return None


def _with_phrase(headline: str, preposition: str, rest: str) -> str | None:
    """`in Iowa in 2010` reads badly, so the new phrase may not start as the last one does."""
    last = _ENDS_IN_A_PHRASE.search(headline)
    if last and last[0].lower().startswith(f"{preposition} "):
        return None
    return _extended(
        headline, f" {preposition.title() if len(preposition) > 3 else preposition} {rest}"
    )


def _extended(headline: str, ending: str) -> str | None:
    """A question or a quotation cannot go on."""
    return headline + ending if headline[-1].isalpha() or headline[-1] in "_%" else None

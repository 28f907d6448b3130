"""Split an article into its dateline and its sentences."""

import unicodedata

import regex
import sentencex

# "(Oct 7, 2014  12:40 PM CDT)". NumHG writes "(NoneDate)" where it has none.
_DATELINE = regex.compile(r"\s*\((?:NoneDate|\p{L}{3,9}\.?\s\d{1,2},\s\d{4}[^()]{0,30})\)")

# sentencex misses the end of a sentence in brackets: "(An aside.) Then".
_AFTER_ASIDE = regex.compile(r"(?<=[\p{Ll}0-9]{2}[.?!]\)\s)(?=\s*+\p{Lu})")
# It also splits wrongly in "Ms. Lee", "5 p.m. Monday", "—Feb. 17", "3 lbs. of" and "Why? she
# asked". The last two need two small letters, since one may start a maths sentence: "x is 3".
_FALSE_STOP = regex.compile(
    r"""
    (?<=\bMs\.\s*)
    | (?<=\b[ap]\.m\.\s*) \s*+ (?:\p{Lu}\p{Ll}+day|[ECMP][SD]?T|GMT|Eastern|Pacific)\b
    | (?<=\b(?:Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec|No)\.\s*) \s*+ [0-9]
    | (?<=\b(?:lbs?|oz|ft|sq|yds?|mi|hrs?|mins?)\.\s*) \s*+ \p{Ll}{2}
    | (?<=[?!]\s*) \s*+ \p{Ll}{2}
    """,
    regex.VERBOSE,
)
_NOT_LETTERS_OR_DIGITS = regex.compile(r"[\W_]+")
# For ASCII text, deleting these bytes does the same as that pattern, and much faster.
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())


def letters_and_digits(text: str) -> str:
    """A key that is equal for two texts which differ only in case, spacing or punctuation."""
    key = text.encode().translate(None, _ASCII_MARKS).decode()
    if not key.isascii():  # An accent may be stored apart from its letter.
        key = _NOT_LETTERS_OR_DIGITS.sub("", unicodedata.normalize("NFC", key))
    return key.casefold()


def split_dateline(article: str) -> tuple[str, str]:
    """The dateline (empty if there is none) and the rest."""
    match = _DATELINE.match(article)
    end = match.end() if match else 0
    return article[:end].strip(), article[end:].strip()


def split_sentences(text: str) -> list[str]:
    """Sentences, stripped. Splits fall only on white space, so no word is ever altered."""
    groups: list[list[str]] = []
    for segment in sentencex.segment("en", text):
        for piece in filter(None, _AFTER_ASIDE.split(segment) if ")" in segment else [segment]):
            if groups and not _is_boundary(groups[-1][-1], piece):
                groups[-1].append(piece)
            else:
                groups.append([piece])
    return [sentence for group in groups if (sentence := "".join(group).strip())]


def sentence_starts(article: str) -> list[int]:
    """The offset in the article at which each sentence after the dateline starts."""
    dateline, body = split_dateline(article)
    position = article.index(dateline) + len(dateline)
    starts = []
    for sentence in split_sentences(body):
        start = article.find(sentence, position)
        if start < 0:  # The splitter changed its white space, so take where the last one ended.
            starts.append(position)
        else:
            starts.append(start)
            position = start + len(sentence)
    return starts


def _is_boundary(before: str, after: str) -> bool:
    spaced = before[-1].isspace() or after[0].isspace()
    return spaced and not _FALSE_STOP.match(before + after, pos=len(before))

"""Whether an article or its headline is plainly in another language than English."""

from functools import lru_cache

import regex

# A margin is how much likelier py3langid finds another language than English, in log odds. These
# limits were set on NumHG's training rows, where no headline has a margin over 22.
_PLAIN_MARGIN = 25
_MARGIN_WITHOUT_NAMES = 7
# It is sure of a language long before this.
_CHARACTERS_READ = 2000
# `zxx` means no language, as in a table of numbers. Nigerian Pidgin is much like clipped English.
_NOT_FOREIGN = ("en", "zxx", "pcm")
_WORD = regex.compile(r"[\p{L}\p{M}'’]+")
# A capitalised word, with the short words that join it to the next, as in `Jan van der Berg`, or
# with its spelling in another script, as in `Beijing (北京)`.
_NAME = regex.compile(
    r"\b[\p{L}'’-]*\p{Lu}[\p{L}\p{M}'’]*(?:(?: \p{Ll}{1,3}){1,2}(?= \p{Lu})| ?\([^()]*\))?"
)


def foreign_language(text: str) -> str | None:
    """The name of the text's language. It is None for English, and for too little text to tell.

    English that is full of foreign names looks foreign, until the names are taken out.
    """
    opening = text[:_CHARACTERS_READ]
    margin, code = _likeliest_foreign(opening)
    if margin <= _PLAIN_MARGIN:
        return None
    words = _WORD.findall(opening.lower() if opening.isupper() else _NAME.sub(" ", opening))
    is_foreign = _likeliest_foreign(" ".join(dict.fromkeys(words)))[0] > _MARGIN_WITHOUT_NAMES
    return _name_of(code) if is_foreign else None


def foreign_language_of_headline(headline: str, article: str) -> str | None:
    """A headline may capitalise every word, so the words of its English article stand for names."""
    headline = headline[:_CHARACTERS_READ]
    margin, code = _likeliest_foreign(headline)
    if margin <= _PLAIN_MARGIN:
        return None
    known = set(_WORD.findall(article.lower()))
    others = (word for word in _WORD.findall(headline) if word.lower() not in known)
    is_foreign = _likeliest_foreign(" ".join(dict.fromkeys(others)))[0] > _PLAIN_MARGIN
    return _name_of(code) if is_foreign else None


@lru_cache(maxsize=256)
def _likeliest_foreign(text: str) -> tuple[float, str]:
    """That language's margin over English, and its code."""
    import py3langid

    scores = dict(py3langid.rank(text))
    return max((scores[code] - scores["en"], code) for code in scores if code not in _NOT_FOREIGN)


def _name_of(code: str) -> str:
    import babel

    return str(babel.Locale("en").languages.get(code, code))

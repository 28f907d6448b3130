"""The word lists and the stemmer by which grounding and QNLI match words.

A concept is a group of related words. It lets the headline `Crash Kills ____` match `12 dead`.
Stored rankers and QNLI models were fitted on these lists: see CONTRIBUTING.md before editing.
"""

from functools import lru_cache

import regex

_WORDS = {
    "money": "$ £ € ¥ dollar dollars bucks euros",
    "percent": "% percent percentage",
    "year": "year years yr yrs",
    "decade": "decade decades",
    "century": "century centuries",
    "month": "month months",
    "week": "week weeks",
    "day": "day days",
    "hour": "hour hours hr hrs",
    "minute": "minute minutes min mins",
    "seconds": "seconds",
    "ordinal": "st nd rd th",
    "plural": "s",
    "death": "dead die dies died dying death deaths kill kills killed killing killings toll bodies "
    "fatal fatally fatalities slain slay slays murder murders murdered perished lives drown "
    "drowned massacre executed executes",
    "injury": "injured injure injures injuring injuries hurt hurts wounded wound wounds wounding "
    "hospitalized hospital sick sickened sickens ill",
    "missing": "missing unaccounted trapped lost",
    "rescue": "rescued rescue saved saves survivors survived survive survives freed",
    "arrest": "arrested arrest arrests charged charges busted detained held nabbed indicted "
    "suspects custody",
    "prison": "sentence sentenced prison jail bars gets",
    "child": "kid kids child children teen teens teenager teenagers boy boys girl girls baby "
    "babies toddler student students son sons daughter daughters",
    "people": "people men women man woman persons others americans residents victims workers",
    "forces": "cop cops police officer officers deputies troops soldiers marines",
    "age": "old age aged ages birthday turns",
    "length": "foot feet ft inch inches mile miles yards meters acres mph",
    "weight": "pound pounds lb lbs ton tons ounces",
    "point": "point points",
    "times": "times x fold",
    "job": "job jobs layoffs employees positions",
    "rise": "up rise rises rose gain gains gained climb climbs climbed jump jumps jumped soars "
    "soared adds added increase higher",
    "fall": "down off fall falls fell drop drops dropped loses plunges plunged slid sinks dips "
    "lower cut cuts",
    "ago": "ago earlier later after",
    "since": "since until till til",
    "roughly": "nearly almost about around roughly some estimated approximately",
    "over": "than over least more",
    "rank": "no number",
    "total": "total all overall altogether combined",
    "date": "jan january feb february march april june july aug august sept september oct "
    "october nov november dec december",
    "clock": "am pm",
    "in": "in",
    "of": "of out",
    "at": "at",
    "for": "for",
    "to": "to",
    "by": "by",
    "from": "from",
    "and": "and or",
    "article": "a an",
    "the": "the his her its their",
    "comma": ",",
    "stop": ". ? ! ; : — (",
    "hyphen": "-",
}
_CONCEPT_OF = {word: concept for concept, words in _WORDS.items() for word in words.split()}
# The ranker takes a concept as a category, and so needs a number for each.
CONCEPTS = {name: code for code, name in enumerate(["edge", "number", "name", "word", *_WORDS])}
# Within each of these concepts, any word counts as a match for any other.
_SYNONYMS = frozenset(
    {"money", "percent", "death", "injury", "missing", "rescue", "arrest", "child", "forces"}
    | {"job", "rise", "fall", "ordinal", "times", "prison", "age"}
)
_FUNCTION_WORDS = (
    "a an the in on at of to for by from with and or but as is are was were be been has have had "
    "it its his her their he she they we you i that this s t not will who than into said says"
)
_STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_ENDING = regex.compile(r"(?<=\p{L}{3})(?:ies|ing|ed|es|s|e|y)$")
_STEM_LETTERS = 5
_WORD = regex.compile(r"\p{L}+|[\p{Sc}%]")


@lru_cache(maxsize=1 << 16)
def concept_of(word: str) -> str:
    """The word's concept. A word that is not listed is a `number`, a `name` or just a `word`."""
    if concept := _CONCEPT_OF.get(word.lower()):
        return concept
    if word[0].isdigit():
        return "number"
    return "name" if word[0].isupper() else "word"


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The word's first letters, less its ending. Stop words and punctuation have an empty stem."""
    lower = word.lower()
    is_punctuation = not lower[0].isalnum() and concept_of(word) not in _SYNONYMS
    if lower in _STOP_WORDS or is_punctuation:
        return ""
    return _ENDING.sub("", lower)[:_STEM_LETTERS]


def sense(word_stem: str, concept: str) -> str:
    """A key that is equal for two words that mean about the same."""
    return f"<{concept}>" if concept in _SYNONYMS else word_stem


def words_in(text: str) -> list[str]:
    """The words of a text. Currency and percent signs count as words, and digits do not."""
    return _WORD.findall(text)


def senses_in(text: str) -> list[str]:
    """The sense of each word of a text, leaving out the stop words."""
    return [sense(stem(word), concept_of(word)) for word in words_in(text) if stem(word)]

"""A premise or a hypothesis, read once, with the words around each of its quantities."""

from dataclasses import dataclass
from functools import cached_property

import regex

from numfill.corpora.records import Relation
from numfill.documents import Document, read_headline
from numfill.quantities import Quantity
from numfill.quantities.ranges import joined_ranges
from numfill.text.lexicon import senses_in

# How a reason words each relation. When several quantities differ, the earliest one here wins.
RELATION_VERBS: dict[Relation, str] = {
    "contradiction": "rules out",
    "neutral": "leaves open",
    "entailment": "implies",
}

_SPARE_SPACE = regex.compile(r"(?<=[\p{Sc}(]) | (?=[,.;:%)?!](?:\s|$)|'s\b|n't\b)")
_NOUN_PHRASE = regex.compile(r"(?:\s(?:more|of|the)\b)*(?:\s(?!(?:and|but)\b)\p{L}+){0,2}")
_CONTEXT_CHARACTERS = 40


def as_prose(text: str) -> str:
    """Undo the spaces that the EQUATE data sets put around punctuation, as in `$ 5 .`

    A pretrained model has seen little text that is written like that.
    """
    return _SPARE_SPACE.sub("", " ".join(text.replace("’", "'").split()))


@dataclass(frozen=True, eq=False)
class Statement:
    written: str

    @property
    def text(self) -> str:
        return self._document.text

    @cached_property
    def quantities(self) -> list[Quantity]:
        """Those that have a value or tell a time. `4 to 6` is two of them."""
        found = self._document.quantities
        return [each for each in found if each.amount is not None or each.times_of_day]

    @cached_property
    def stated(self) -> list[Quantity]:
        """Those that are not merely implied, by a word such as `both` or `trio`."""
        return [each for each in self.quantities if each.form != "implied"]

    @cached_property
    def operands(self) -> list[Quantity]:
        """Those that can take part in arithmetic."""
        return list(filter(is_operand, self.quantities))

    def with_ranges(self, quantities: list[Quantity]) -> list[Quantity]:
        return joined_ranges(self.text, quantities)

    def words_of(self, quantity: Quantity) -> str:
        return self.text[slice(*quantity.span_with_bounds)]

    def context_of(self, quantity: Quantity) -> frozenset[str]:
        """The senses of the words on both sides of it."""
        return self._senses_around(quantity)[0]

    def nouns_of(self, quantity: Quantity) -> frozenset[str]:
        """The senses of the noun phrase after it, which says what is being counted."""
        return self._senses_around(quantity)[1]

    def _senses_around(self, quantity: Quantity) -> tuple[frozenset[str], frozenset[str]]:
        start, end = quantity.start, quantity.end
        if (start, end) not in self._senses:
            before = self.text[max(0, start - _CONTEXT_CHARACTERS) : start]
            after = self.text[end : end + _CONTEXT_CHARACTERS].removeprefix("+")
            noun_phrase = _NOUN_PHRASE.match(after)
            self._senses[start, end] = (
                frozenset(senses_in(before)[-2:] + senses_in(after)[:3]),
                frozenset(senses_in(noun_phrase[0] if noun_phrase else "")),
            )
        return self._senses[start, end]

    @cached_property
    def _senses(self) -> dict[tuple[int, int], tuple[frozenset[str], frozenset[str]]]:
        return {}

    @cached_property
    def _document(self) -> Document:
        return read_headline(as_prose(self.written))


def is_operand(quantity: Quantity) -> bool:
    return quantity.amount is not None and quantity.form not in ("implied", "ordinal")


def is_exact(quantity: Quantity) -> bool:
    return quantity.high is None and quantity.bounds[-1:] in ((), ("exactly",))

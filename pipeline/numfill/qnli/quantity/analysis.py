"""Everything that can be worked out about a pair without a trained model."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import regex

from numfill.corpora.records import Pair, Relation
from numfill.qnli.quantity.alignment import Alignment, align_quantities
from numfill.qnli.quantity.same_wording import NEGATION, settle_by_quantities
from numfill.qnli.quantity.solver import WordProblem
from numfill.qnli.quantity.statements import Statement, is_exact
from numfill.quantities import Quantity
from numfill.quantities.numerals import in_digits
from numfill.text.lexicon import senses_in

# This matches a statement that starts like `Ann has`, but not like `She has`.
_NAMED_SUBJECT = regex.compile(r"(?!(?:He|She|It|They|We|You|There)\b)\p{Lu}\p{L}+ (?:ha|is|was)")
_NAME = regex.compile(r"(?<!^)\b\p{Lu}\p{L}+")


@dataclass(frozen=True, eq=False)
class AnalysedPair:
    """Each result is computed once, because cross-validation meets a pair in every fold."""

    pair: Pair

    @property
    def is_entailed(self) -> bool:
        return self.pair.label == "entailment"

    @cached_property
    def premise(self) -> Statement:
        return Statement(self.pair.premise)

    @cached_property
    def hypothesis(self) -> Statement:
        return Statement(self.pair.hypothesis)

    @cached_property
    def settled(self) -> tuple[Relation, str] | None:
        """The label and its reason, if the statements differ only in their quantities."""
        return settle_by_quantities(self.premise, self.hypothesis)

    @cached_property
    def alignment(self) -> Alignment:
        return align_quantities(self.premise, self.hypothesis)

    @cached_property
    def exact_problem(self) -> WordProblem | None:
        """The pair as a word problem, if it claims one number, such as `42`."""
        problem = self._word_problem
        return problem if problem and is_exact(problem.claim) else None

    @cached_property
    def bounded_problem(self) -> WordProblem | None:
        """The pair as a word problem, if it claims a bound, such as `more than 40`."""
        return None if self.exact_problem else self._word_problem

    @cached_property
    def _word_problem(self) -> WordProblem | None:
        # Arithmetic cannot confirm a negated claim, or one about someone the premise never names.
        if self.settled or NEGATION.search(self.hypothesis.text):
            return None
        if self.new_word_fraction == 1 and _NAMED_SUBJECT.match(self.hypothesis.text):
            return None
        return WordProblem.of(self.premise, self.hypothesis)

    @property
    def new_word_fraction(self) -> float:
        """The fraction of the hypothesis's words that the premise lacks."""
        return self.word_features["new share"]

    @cached_property
    def word_features(self) -> dict[str, float]:
        """How far the two statements use the same words."""
        given, claimed = senses_in(self.premise.text), senses_in(self.hypothesis.text)
        new, unused = set(claimed) - set(given), set(given) - set(claimed)
        new_names = [
            name
            for name in _NAME.findall(self.hypothesis.text)
            if name.lower() not in self.premise.text.lower()
        ]
        return {
            "new share": len(new) / max(1, len(set(claimed))),
            "unused share": len(unused) / max(1, len(set(given))),
            "new words": math.log1p(len(new)),
            "new names": min(len(new_names), 3),
            "premise words": math.log1p(len(given)) - 2,
            "hypothesis words": math.log1p(len(claimed)) - 2,
        }

    def with_claim(self, claim: Quantity, value: Fraction) -> "AnalysedPair":
        """The same pair, with one claim of its hypothesis replaced by an exact value."""
        text, (start, end) = self.hypothesis.text, claim.span_with_bounds
        left, right = claim.span_with_unit
        exact = f"{text[left : claim.start]}{in_digits(value)}{text[claim.end : right]}"
        hypothesis = text[:start] + exact + text[end:]
        return AnalysedPair(replace(self.pair, hypothesis=hypothesis))

"""Work out which derivation a word problem means.

Many derivations give a claimed number by chance. So a linear model weighs each one by how well it
fits the words around its operands: `lost` goes with a minus, and `each` with a product.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self

import regex

from numfill.qnli.quantity.linear import Features, LinearModel
from numfill.qnli.quantity.statements import Statement
from numfill.quantities import Quantity
from numfill.quantities.derivations import Derivation, chains_of

Cues = Mapping[str, regex.Pattern[str]]


def _compile_cues(words_by_cue: Mapping[str, str]) -> Cues:
    return {cue: regex.compile(rf"(?i)\b(?:{words})\b") for cue, words in words_by_cue.items()}


_EACH = r"each|every|per|apiece"
# These words hint at an operation wherever they stand in a statement.
_STATEMENT_CUES = _compile_cues(
    {
        "each": _EACH,
        "share": r"average|equally|evenly|split|divided?|shared?|same (?:number|amount)",
        "left": r"left|remain\w*|still|rest",
        "now": r"now|then|end",
        "total": r"total|in all|altogether|together|combined|overall",
        "than": r"than|more|fewer|less",
        "need": r"need\w*|can|could|would",
    }
)
# These words say what happens to the amount in their clause. `Ann gave 3` is a loss, but
# `Ann gave him 3` is a gain, because the story is then about him. So is `Ann gave Bob 3`.
_CLAUSE_CUES = _compile_cues(
    {
        "loses": r"lost|los(?:es?|ing)|away|off|deleted|broke|popped|removed|ate|eats?",
        "spends": r"spen[dt]s?|sold|sells?|used?|left|took|returned|cut|paid",
        "gives": r"g[ai]ves?(?!\s(?:him|her|them|(?-i:\p{Lu})))",
        "gains": r"found|finds?|got|gets?|more|received?|added|joined|another|new|came|won|earned"
        r"|g[ai]ves?\s(?:him|her|them|(?-i:\p{Lu})\p{L}+)",
        "buys": r"bought|buys?|picked",
        "has": r"ha[sd]|have|there",
        "each": _EACH,
        "times": r"times",
    }
)
_CLAUSE_END = regex.compile(r"(?i)[,;.]\s|\b(?:and|but)\b")
_CLAUSE_CHARACTERS = 60
# A premise with more amounts than this is not taken for a word problem.
_MAX_GIVEN = 30
# Fitting pulls the weights towards these. They favour few steps, using every amount of the claim's
# kind, and subtracting what is lost. `WordProblem` explains the names.
_PRIOR = {"steps": -1.0, "unused kin": -1.0, "- loses": 1.0, "+ loses": -1.0, "- gains": -1.0}
_SIGNS = {"Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/"}
# A value is a near miss if it is within 5 of the claim, or within 5% of it.
_NEAR_MISS_ABSOLUTE, _NEAR_MISS_RELATIVE = Fraction(5), Fraction(1, 20)


@dataclass(frozen=True)
class WordProblem:
    """An amount that a hypothesis claims, and every derivation that it might mean."""

    premise: Statement
    hypothesis: Statement
    claim: Quantity
    # Each is in the claim's unit.
    derivations: list[Derivation]
    # The operand that the hypothesis brings, if it brings one.
    own_operand: Quantity | None

    @classmethod
    def of(cls, premise: Statement, hypothesis: Statement) -> Self | None:
        given, claims = premise.operands, hypothesis.operands
        if not claims or not 0 < len(given) <= _MAX_GIVEN:
            return None
        given_amounts = {quantity.amount for quantity in given}
        # The claim is the first amount that the premise does not state, if there is one.
        new = [claim for claim in claims if claim.amount not in given_amounts]
        claim = new[0] if new else claims[0]
        # A second new amount is an operand, like the 5 in `15 calories are in 5 bars`. A mere copy
        # of it is left out, or the hypothesis would count as evidence for itself.
        own = new[1] if len(new) > 1 else None
        chains = (each.in_unit(claim.measure) for each in chains_of([*given, *new[1:2]]))
        derivations = [
            each for each in chains if each and not (is_copy(each) and each.operands[0] is own)
        ]
        return cls(premise, hypothesis, claim, derivations, own) if derivations else None

    @cached_property
    def features(self) -> list[Features]:
        """Those of each derivation."""
        cues = [f"p:{cue}" for cue in _cues_in(self.premise.text, _STATEMENT_CUES)]
        cues += [f"h:{cue}" for cue in _cues_in(self.hypothesis.text, _STATEMENT_CUES)]
        operands = [*self.premise.operands, *filter(None, [self.own_operand])]
        traits = {id(operand): self._traits_of(operand) for operand in operands}
        return [self._features_of(each, traits, cues) for each in self.derivations]

    @cached_property
    def hits(self) -> list[int]:
        """The indices of the derivations whose value is the claim's."""
        return [i for i, each in enumerate(self.derivations) if _is_hit(each.amount, self.claim)]

    def words_of(self, derivation: Derivation) -> str:
        """Such as `(12 + 6) - 3`."""
        if is_copy(derivation):
            (operand,) = derivation.operands
            return self._statement_of(operand).words_of(operand)
        derivation = _unconverted(derivation)
        parts = (
            self.words_of(part) if is_copy(part) else f"({self.words_of(part)})"
            for part in derivation.parts
        )
        return f" {_SIGNS[derivation.operator]} ".join(parts)

    def _statement_of(self, operand: Quantity) -> Statement:
        return self.hypothesis if operand is self.own_operand else self.premise

    def _traits_of(self, operand: Quantity) -> Counter[str]:
        """What follows an amount's role in the name of a feature.

        - `kin` if it counts the same thing as the claim, and also `other kind` if that is only in
          part; `stranger` if it counts something else; or `bare` if it has no noun.
        - `one` if it is 1, and `first` if it is the premise's first.
        - `near`, once for each nearby word that it shares with the claim.
        - each cue in its clause, or `claimed` if it comes from the hypothesis.
        """
        statement = self._statement_of(operand)
        nouns, claimed_nouns = statement.nouns_of(operand), self.hypothesis.nouns_of(self.claim)
        is_kin = bool(nouns & claimed_nouns)
        traits = Counter(["kin" if is_kin else "stranger" if nouns else "bare"])
        # `red apples` and `green apples` have one word in common, but not all.
        traits["other kind"] = is_kin and bool(nouns - claimed_nouns)
        traits["one"] = operand.amount == 1
        traits["first"] = operand is self.premise.operands[0]
        traits["near"] = len(statement.context_of(operand) & self.hypothesis.context_of(self.claim))
        is_own = operand is self.own_operand
        traits.update(
            ["claimed"] if is_own else _cues_in(_clause(statement.text, operand), _CLAUSE_CUES)
        )
        return traits

    def _features_of(
        self, derivation: Derivation, traits: Mapping[int, Counter[str]], cues: Sequence[str]
    ) -> Features:
        """Count features such as `- loses`: an amount whose clause says `lost` is subtracted.

        The names are the keys of a stored model's weights, and so cannot change.

        - `shape +-` is the derivation's sequence of operators, and `steps` their number.
        - `* p:each` pairs an operator with a cue in the premise (`p:`) or the hypothesis (`h:`).
        - `fraction` means that it gives a fraction where the claim is a whole number.
        - The rest are an amount's role, which is its operator, `copy` or `unused`, and a trait.
        """
        # Any long sum is written "++", so that it reuses the weight learnt for a sum of three.
        signs = _signs_of(derivation)[:2]
        counts = Counter({f"shape {signs}": 1, "steps": len(signs)})
        counts.update(f"{sign} {cue}" for sign in set(signs) or {"copy"} for cue in cues)
        is_whole = (self.claim.amount or 0) % 1 == 0
        counts["fraction"] = derivation.amount.denominator != 1 and is_whole

        roles = _roles_in(derivation) if signs else {id(derivation.operands[0]): "copy"}
        for key, its_traits in traits.items():
            if key in roles or key != id(self.own_operand):
                role = roles.get(key, "unused")
                counts.update({f"{role} {trait}": count for trait, count in its_traits.items()})
        return {name: float(count) for name, count in counts.items() if count}


@dataclass(frozen=True)
class Solution:
    """What the solver makes of a word problem. A hit gives the claim, and a miss does not."""

    claim: Quantity
    best_hit: Derivation | None
    best_miss: Derivation | None
    # The probability that the problem means the claimed value.
    hit_probability: float
    # The probability that it means a value just beside the claimed one.
    near_miss_probability: float
    # The probability that it means the value of `best_miss`. Copies do not count towards it.
    rival_probability: float
    # The probability that it means any arithmetic at all, and not a copy.
    arithmetic_probability: float

    @property
    def is_derived(self) -> bool:
        """Whether the likeliest derivation of the claim takes arithmetic."""
        return self.best_hit is not None and not is_copy(self.best_hit)


def fit_solver(entailed: Sequence[WordProblem]) -> LinearModel:
    """No label says which derivation is meant, only that it is one of those that give the claim."""
    examples = [(problem.features, problem.hits) for problem in entailed if problem.hits]
    return LinearModel.fit(examples, _PRIOR)


def solve(problem: WordProblem, solver: LinearModel) -> Solution:
    claim, derivations, hit_indices = problem.claim, problem.derivations, set(problem.hits)
    probabilities = solver.probabilities(problem.features)
    ranked = sorted(range(len(derivations)), key=lambda i: -probabilities[i])
    hits = [derivations[i] for i in ranked if i in hit_indices]
    misses = [(derivations[i], probabilities[i]) for i in ranked if i not in hit_indices]
    claimed = claim.amount or Fraction(0)
    tolerance = max(_NEAR_MISS_ABSOLUTE, _NEAR_MISS_RELATIVE * abs(claimed))
    best_miss = misses[0][0] if misses else None
    rival_value = best_miss.amount if best_miss else None
    return Solution(
        claim,
        best_hit=hits[0] if hits else None,
        best_miss=best_miss,
        hit_probability=sum(probabilities[i] for i in problem.hits),
        near_miss_probability=sum(
            p for miss, p in misses if abs(miss.amount - claimed) <= tolerance
        ),
        rival_probability=sum(
            p for miss, p in misses if not is_copy(miss) and miss.amount == rival_value
        ),
        arithmetic_probability=sum(probabilities[i] for i in ranked if not is_copy(derivations[i])),
    )


def confident_derivation(
    problem: WordProblem, solver: LinearModel, min_probability: float
) -> Derivation | None:
    """The problem's own answer, whatever the claim, for judging a claim such as `more than 5`.

    It is the likeliest derivation, provided that it takes arithmetic and its value is that likely.
    """
    probabilities = solver.probabilities(problem.features)
    best = problem.derivations[probabilities.index(max(probabilities))]
    value_probability = sum(
        probability
        for derivation, probability in zip(problem.derivations, probabilities, strict=True)
        if derivation.amount == best.amount
    )
    return best if not is_copy(best) and value_probability >= min_probability else None


def is_copy(derivation: Derivation) -> bool:
    """Whether it gives one amount as it is, or in another unit."""
    return _unconverted(derivation).quantity is not None


def _unconverted(derivation: Derivation) -> Derivation:
    while derivation.parts and derivation.parts[1].kind == "constant":
        derivation = derivation.parts[0]
    return derivation


def _signs_of(derivation: Derivation) -> str:
    """One for each step: "+-" for `(12 + 6) - 3`."""
    derivation = _unconverted(derivation)
    return "".join([*map(_signs_of, derivation.parts), _SIGNS.get(derivation.operator, "")])


def _roles_in(derivation: Derivation) -> dict[int, str]:
    """The sign that acts on each operand, by its id: in `a - (b - c)`, c is added."""
    derivation = _unconverted(derivation)
    if derivation.quantity:
        return {id(derivation.quantity): "+"}
    outer, (left, right) = _SIGNS[derivation.operator], derivation.parts
    roles = _roles_in(left)
    if outer == "*" and is_copy(left):  # The two factors of a product play the same part.
        roles = dict.fromkeys(roles, "*")
    for key, inner in _roles_in(right).items():
        roles[key] = "+" if outer == inner == "-" else outer if inner == "+" else inner
    return roles


def _cues_in(text: str, cues: Cues) -> list[str]:
    return [cue for cue, pattern in cues.items() if pattern.search(text)]


def _clause(text: str, quantity: Quantity) -> str:
    """The words of the clause around a number, without the number itself."""
    start, end = quantity.span_with_bounds[0], quantity.end
    before, after = (
        text[max(0, start - _CLAUSE_CHARACTERS) : start],
        text[end : end + _CLAUSE_CHARACTERS],
    )
    return f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"


def _is_hit(amount: Fraction, claim: Quantity) -> bool:
    """A claim with two or more decimals may be rounded or cut short, as 0.33 is for a third."""
    gap = abs(amount - (claim.amount or 0))
    decimals = len((claim.digits or "").partition(".")[2].rstrip("0"))
    # Digits past the sixth decimal need not agree.
    return not gap or (decimals > 1 and gap < Fraction(1, 10 ** min(decimals, 6)))

"""The quantity-aware model. A pair takes the first of three routes that suits it.

1. If its statements differ only in their quantities, comparing those settles it.
2. If it is a word problem, the solver says whether the claim is the answer.
3. Otherwise a pretrained NLI model judges the wording, with the premise's numbers put into the
   hypothesis. If the wording follows, the aligned quantities give the label.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from numfill.corpora.records import Pair, Relation
from numfill.models.source import find_unchanged_model, stored_model
from numfill.qnli.decisions import MODEL_FILE, Decision
from numfill.qnli.quantity.analysis import AnalysedPair
from numfill.qnli.quantity.features import arithmetic_features, routing_features, wording_features
from numfill.qnli.quantity.linear import LinearModel
from numfill.qnli.quantity.pretrained_nli import LogProbs, PretrainedNli
from numfill.qnli.quantity.solver import (
    Solution,
    WordProblem,
    confident_derivation,
    fit_solver,
    is_copy,
    solve,
)
from numfill.qnli.quantity.statements import RELATION_VERBS
from numfill.quantities.comparison import compare
from numfill.quantities.numerals import in_digits
from numfill.recipe import ModelSettings
from numfill.storage import formats

_BATCH_SIZE = 256
# The pretrained model often calls unrelated news a contradiction. It is believed only when it is
# this sure, and when the hypothesis brings few new words.
_SURE_CONTRADICTION_LOG_PROB = math.log(0.95)
_FEW_NEW_WORDS = 0.3
# A value that is this likely is taken for a word problem's answer, whatever is claimed. Too few
# training claims use the wrong operation for this threshold to be learnt.
_SURE_ANSWER_PROBABILITY = 0.8
# With these kinds of support, the quantities overrule a wording that follows.
_OVERRULING: dict[str, Relation] = {"conflict": "contradiction", "open": "neutral"}

_ROUTING_PRIOR = {"bias": -2.0, "computed": 3.0, "derived": 1.0, "implied": -1.0}
_ARITHMETIC_PRIOR = {"bias": -1.0, "hit": 2.0}
_WORDING_PRIOR = {"entails": 1.0, "unsupported": -1.0}


@dataclass(frozen=True)
class QuantityModel:
    nli: PretrainedNli
    # Weighs the derivations of a word problem.
    solver: LinearModel
    # Says whether a pair is a word problem.
    router: LinearModel
    # Says whether a word problem's claim is entailed.
    arithmetic_classifier: LinearModel
    # Says whether the wording of any other pair is entailed.
    wording_classifier: LinearModel

    @classmethod
    def fit(cls, pairs: Sequence[AnalysedPair], nli: PretrainedNli) -> Self:
        """Fit the four linear models in turn, each on the pairs that would reach it."""
        pairs = [pair for pair in pairs if not pair.settled]
        problems = {pair: pair.exact_problem for pair in pairs if pair.exact_problem}
        solver = fit_solver([problem for pair, problem in problems.items() if pair.is_entailed])
        solutions = {pair: solve(problem, solver) for pair, problem in problems.items()}

        routing_examples = [
            (routing_features(pair, solution), _needs_arithmetic(pair, solution))
            for pair, solution in solutions.items()
        ]
        router = LinearModel.fit_binary(routing_examples, _ROUTING_PRIOR)
        routed = {
            pair: solution
            for pair, solution in solutions.items()
            if router.says_yes(routing_features(pair, solution))
        }

        arithmetic_examples = [
            (arithmetic_features(solution), pair.is_entailed) for pair, solution in routed.items()
        ]
        arithmetic_classifier = LinearModel.fit_binary(arithmetic_examples, _ARITHMETIC_PRIOR)

        # Where the quantities overrule the wording, the label says nothing about the wording.
        rest = [p for p in pairs if p not in routed and p.alignment.support not in _OVERRULING]
        wording_examples = [
            (wording_features(pair, log_probs), pair.is_entailed)
            for pair, log_probs in zip(rest, _score_wording(rest, nli), strict=True)
        ]
        wording_classifier = LinearModel.fit_binary(wording_examples, _WORDING_PRIOR)
        return cls(nli, solver, router, arithmetic_classifier, wording_classifier)

    def decide(self, pairs: Sequence[Pair]) -> Iterator[Decision]:
        for start in range(0, len(pairs), _BATCH_SIZE):
            batch = pairs[start : start + _BATCH_SIZE]
            yield from self.decide_analysed([AnalysedPair(pair) for pair in batch])

    def decide_analysed(self, pairs: Sequence[AnalysedPair]) -> list[Decision]:
        decisions: dict[AnalysedPair, Decision] = {}
        for pair in pairs:
            if decision := self._decide_by_numbers(pair):
                decisions[pair] = decision
        # The pretrained model is the slow part, so it sees only the pairs that are left.
        rest = [pair for pair in pairs if pair not in decisions]
        for pair, log_probs in zip(rest, _score_wording(rest, self.nli), strict=True):
            decisions[pair] = self._decide_by_wording(pair, log_probs)
        return [decisions[pair] for pair in pairs]

    def _decide_by_numbers(self, pair: AnalysedPair) -> Decision | None:
        """Try the first two routes. None leaves the pair to the third."""
        if pair.settled:
            label, reason = pair.settled
            return Decision(label, "comparison", reason)
        if pair.exact_problem:
            return self._decide_exact_claim(pair, pair.exact_problem)
        if pair.bounded_problem:
            return self._decide_bounded_claim(pair, pair.bounded_problem)
        return None

    def _decide_exact_claim(self, pair: AnalysedPair, problem: WordProblem) -> Decision | None:
        solution = solve(problem, self.solver)
        if not self.router.says_yes(routing_features(pair, solution)):
            return None
        hit, miss = solution.best_hit, solution.best_miss
        claim = pair.hypothesis.words_of(solution.claim)
        has_sure_rival = solution.rival_probability >= _SURE_ANSWER_PROBABILITY
        looks_right = self.arithmetic_classifier.says_yes(arithmetic_features(solution))
        # A number that is merely copied proves nothing: the wording decides what it counts.
        if hit and looks_right and not has_sure_rival:
            if is_copy(hit):
                return None
            return Decision("entailment", "arithmetic", f"{problem.words_of(hit)} gives `{claim}`")
        if miss is None or is_copy(miss):
            return None
        reason = f"{problem.words_of(miss)} gives {in_digits(round(miss.amount, 4))}, not `{claim}`"
        return Decision("contradiction", "arithmetic", reason)

    def _decide_bounded_claim(self, pair: AnalysedPair, problem: WordProblem) -> Decision | None:
        """Compare the bound with the problem's answer, if a claim of that answer would follow."""
        derivation = confident_derivation(problem, self.solver, _SURE_ANSWER_PROBABILITY)
        if derivation is None:
            return None
        claim, answer = problem.claim, round(derivation.amount, 4)
        exact = pair.with_claim(claim, answer)
        if exact.exact_problem is None:
            return None
        decision = self._decide_exact_claim(exact, exact.exact_problem)
        if decision is None or decision.label != "entailment":
            return None
        label = compare(claim, exact.exact_problem.claim).relation or "neutral"
        verdict = f"which {RELATION_VERBS[label]} `{pair.hypothesis.words_of(claim)}`"
        reason = f"{problem.words_of(derivation)} gives {in_digits(answer)}, {verdict}"
        return Decision(label, "arithmetic", reason)

    def _decide_by_wording(self, pair: AnalysedPair, log_probs: LogProbs) -> Decision:
        support, reason = pair.alignment.support, pair.alignment.reason
        if self.wording_classifier.says_yes(wording_features(pair, log_probs)):
            label = _OVERRULING.get(support, "entailment")
            decided_by = "wording" if support in ("none", "unsupported") else "comparison"
            return Decision(label, decided_by, f"the wording follows, and {reason}")
        is_sure = log_probs["contradiction"] > _SURE_CONTRADICTION_LOG_PROB
        if is_sure and pair.new_word_fraction < _FEW_NEW_WORDS and support != "unsupported":
            return Decision("contradiction", "wording", f"the wording conflicts; {reason}")
        return Decision("neutral", "wording", f"the wording does not follow; {reason}")

    def save(self, folder: Path) -> None:
        content = {
            "architecture": "quantity",
            "model": stored_model(self.nli.source),
            "identity": self.nli.source.identity(),
            "solver": self.solver.weights,
            "routing": self.router.weights,
            "sums": self.arithmetic_classifier.weights,
            "phrasing": self.wording_classifier.weights,
        }
        formats.QNLI_MODEL.write(folder / MODEL_FILE, content)

    @classmethod
    def load(cls, folder: Path, stored: dict[str, Any]) -> Self:
        source = find_unchanged_model(ModelSettings(**stored["model"]), stored["identity"], folder)
        return cls(
            PretrainedNli(source),
            solver=LinearModel(stored["solver"]),
            router=LinearModel(stored["routing"]),
            arithmetic_classifier=LinearModel(stored["sums"]),
            wording_classifier=LinearModel(stored["phrasing"]),
        )


def _score_wording(pairs: Sequence[AnalysedPair], nli: PretrainedNli) -> list[LogProbs]:
    return nli.log_probs([(pair.premise.text, pair.alignment.reworded) for pair in pairs])


def _needs_arithmetic(pair: AnalysedPair, solution: Solution) -> bool:
    """The router's training target, which has to be inferred: no data set marks word problems."""
    if pair.is_entailed:
        return solution.is_derived
    return pair.pair.label == "contradiction"

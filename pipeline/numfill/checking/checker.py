"""Check headlines: find each claim's evidence, judge it, and try a fix for what is flagged."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from numfill.checking.claims import Claim, claims_in
from numfill.checking.evidence import Evidence
from numfill.checking.fixes import Fix, fix_for
from numfill.checking.verdicts import Judge, Judgement
from numfill.corpora.records import Candidate
from numfill.documents import Document, Edit
from numfill.encoders.entailment import Entailment
from numfill.encoders.session import thread_count
from numfill.grounding.mentions import Article
from numfill.grounding.shortlisting import ranked_answers
from numfill.storage.json_files import read_json

Blank = tuple[Article, str]
JudgeOf = Callable[[Article, Document, Claim], Judge]

# `make verdict` fits these.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_ANSWERS_TO_TRY = 10


class Checked(NamedTuple):
    claim: Claim
    judgement: Judgement
    fix: Fix


@dataclass(frozen=True)
class Checker:
    # For each article and blanked sentence, every derivation with the filler's log probability.
    rank: Callable[[Sequence[Blank]], list[list[Candidate]]]
    # None with `--ranker-only`.
    entailment: Entailment | None

    def check(
        self, pairs: Iterable[tuple[Article, Document]], threshold: float
    ) -> list[list[Checked]]:
        """For each article and its headline, the claims that get a verdict."""
        claims = [[(*pair, claim) for claim in claims_in(pair[1])] for pair in pairs]
        judge_of = self.judges((article, claim) for row in claims for article, _, claim in row)
        asked = [[judge_of(*each) for each in row] for row in claims]

        def checked(judge: Judge) -> Checked | None:
            judgement = judge.judgement(threshold)
            return judgement and Checked(
                judge.evidence.claim, judgement, _fix(judge, judgement, judge_of)
            )

        # ONNX Runtime releases Python's lock, so threads are enough.
        with ThreadPoolExecutor(thread_count()) as pool:
            results = [pool.map(checked, judges) for judges in asked]
            try:
                return [list(filter(None, each)) for each in results]
            finally:  # After an error or Ctrl-C, the claims that are still waiting are not wanted.
                pool.shutdown(cancel_futures=True)

    def judges(self, claims: Iterable[tuple[Article, Claim]]) -> JudgeOf:
        """The judges that it makes share their work, as drafts of one headline differ little.

        The filler reads `claims` now, in one batch, and any other when it is asked about.
        """
        weights = read_json(WEIGHTS_FILE)["entailment" if self.entailment else "ranker_only"]
        score_pair = cache(self.entailment.scores) if self.entailment else None
        blanks = {
            (article.document.text, claim.masked_sentence): (article, claim.masked_sentence)
            for article, claim in claims
        }
        rankings = dict(zip(blanks, self.rank(list(blanks.values())), strict=True))

        def judge_of(article: Article, headline: Document, claim: Claim) -> Judge:
            ranking = rankings.get((article.document.text, claim.masked_sentence))
            ranking = ranking or self.rank([(article, claim.masked_sentence)])[0]
            return Judge(Evidence(claim, article, ranking), headline, score_pair, weights)

        return judge_of


def _fix(judge: Judge, judgement: Judgement, judge_of: JudgeOf) -> Fix:
    """An edit is kept only if the headline, once edited, passes the check where it had failed."""
    evidence, headline = judge.evidence, judge.headline
    if judgement.rival is None:
        return Fix()
    answers = [each.answer for each in ranked_answers(evidence.ranking)[:_ANSWERS_TO_TRY]]
    fix = fix_for(evidence.claim, judgement.rival, headline, answers)

    def passes(edit: Edit) -> bool:
        mended = Document.of_prose(
            headline.text[: edit.start] + edit.text + headline.text[edit.end :]
        )
        reach = edit.start, max(edit.start + len(edit.text), evidence.claim.span[0] + 1)
        judges = [
            judge_of(evidence.article, mended, claim)
            for claim in claims_in(mended)
            if claim.quantity.phrase_start < reach[1]
            and reach[0] < claim.quantity.span_with_bounds[1] + 1
        ]
        return any(each.is_plainly_right() for each in judges)

    is_sure = fix.edit and judge.is_plainly_wrong(judgement) and passes(fix.edit)
    return fix if is_sure else Fix(fix.suggestion)

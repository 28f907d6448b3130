"""Training rows as token ids, with counts of those that were shortened or dropped."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from numfill.corpora.records import Candidate, Example, Headline
from numfill.models.encoding import EncodedPrompt, PromptEncoder
from numfill.models.families.masked import MaskedFamily
from numfill.progress import progress
from numfill.text.replies import reply_token_limit
from numfill.training.job import ChoiceRow, QuestionRow, TrainingRow

ShortlistedHeadline = tuple[Headline, list[Candidate]]


@dataclass
class EncodedDataset:
    """The rows that fit the model. `preview` shows the first of them as the model sees it."""

    encoder: PromptEncoder
    rows: list[Any] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    shortened: int = 0
    tokens: int = 0
    supervised_tokens: int = 0
    preview: str = ""

    def add(self, row: TrainingRow | ChoiceRow, prompt: EncodedPrompt, target: list[int]) -> None:
        """Keep the row if it fits, and otherwise count why it was dropped."""
        if len(prompt.ids) > self.encoder.max_tokens:
            self.dropped["over_prompt_max_tokens"] += 1
        elif not self.encoder.family.fits(len(prompt.ids), len(target)):
            self.dropped["over_context_window"] += 1
        else:
            if not self.rows:
                self.preview = self._preview(prompt.ids, target)
            self.rows.append(row)
            self.shortened += prompt.shortened
            self.tokens += len(prompt.ids) + len(target)
            self.supervised_tokens += len(target)

    def _preview(self, prompt: list[int], target: list[int]) -> str:
        family = self.encoder.family
        supervised = [family.decode([token], controls=True) for token in target]
        return f"{family.decode(prompt, controls=True)}\nsupervised tokens: {supervised}"


def encode_examples(examples: Iterable[Example], encoder: PromptEncoder) -> EncodedDataset:
    """Rows for `train.objective=generate`."""
    dataset = EncodedDataset(encoder)
    for example in examples:
        prompt = encoder.encode(example.text, example.headline)
        target = encoder.family.target_ids(example.target)
        # All rows stay in memory, and an array takes a fraction of the space of a list.
        dataset.add(TrainingRow(array("i", prompt.ids), array("i", target)), prompt, target)
    return dataset


def encode_choices(
    headlines: Sequence[ShortlistedHeadline], hardest_fraction: float, encoder: PromptEncoder
) -> EncodedDataset:
    """Rows for `train.objective=choose`, from the headlines that the ranker finds hardest."""
    dataset = EncodedDataset(encoder)
    hardest = _hardest(headlines, hardest_fraction)
    if len(hardest) < len(headlines):
        dataset.dropped["beyond_hardest_share"] = len(headlines) - len(hardest)
    with progress("train: encoding", len(hardest)) as advance:
        for headline, candidates in hardest:
            advance(1)
            row, prompt = _choice_row(headline, candidates, encoder)
            if row.answer_index is None:
                dataset.dropped["answer_not_shortlisted"] += 1
                continue
            # The mask holds one token, so each row counts as one supervised token.
            dataset.add(row, prompt, target=[row.first_token_ids[row.answer_index][0]])
    return dataset


def _choice_row(
    headline: Headline, candidates: list[Candidate], encoder: PromptEncoder
) -> tuple[ChoiceRow, EncodedPrompt]:
    family = cast(MaskedFamily, encoder.family)  # `check_training` has matched it to the objective.
    answers = [candidate.answer for candidate in candidates]
    prompt = encoder.encode(headline.news, headline.masked_headline, candidates)
    row = ChoiceRow(
        prompt=array("i", prompt.ids),
        first_token_ids=[family.first_token_ids(answer) for answer in answers],
        ranker_log_probs=[candidate.log_prob for candidate in candidates],
        answer_index=answers.index(headline.answer) if headline.answer in answers else None,
    )
    return row, prompt


def encode_validation_questions(
    headlines: Iterable[Headline], encoder: PromptEncoder, *, worked: bool
) -> list[QuestionRow]:
    """A row that the model cannot hold is left out."""
    prompts = ((row, encoder.encode(row.news, row.masked_headline).ids) for row in headlines)
    return [
        QuestionRow(ids, row.answer or "", worked)
        for row, ids in prompts
        if encoder.family.fits(len(ids), reply_token_limit(worked=worked))
    ]


def encode_validation_choices(
    headlines: Iterable[ShortlistedHeadline], encoder: PromptEncoder
) -> list[ChoiceRow]:
    """A row that the model cannot hold is left out."""
    rows = (_choice_row(headline, candidates, encoder)[0] for headline, candidates in headlines)
    return [row for row in rows if encoder.family.fits(len(row.prompt), 1)]


def _hardest(
    headlines: Sequence[ShortlistedHeadline], fraction: float
) -> list[ShortlistedHeadline]:
    """The headlines whose best candidate the ranker is least sure of, be it right or wrong.

    Picking the ranker's mistakes instead would teach the model just to contradict it.
    """

    def top_log_prob(headline: ShortlistedHeadline) -> float:
        _, candidates = headline
        return candidates[0].log_prob

    return sorted(headlines, key=top_log_prob)[: math.ceil(len(headlines) * fraction)]

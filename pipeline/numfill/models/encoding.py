"""A row's prompt as token ids, within the token budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from numfill.corpora.records import BLANK, Candidate, Example
from numfill.errors import NumfillError
from numfill.models.excerpts import excerpt, scored_offsets, with_restatements
from numfill.models.family import Family
from numfill.models.loading import load_family
from numfill.models.prompts import TaskPrompt
from numfill.models.source import ModelSource
from numfill.recipe import PromptSettings
from numfill.text.shortening import shorten


@dataclass(frozen=True)
class EncodedPrompt:
    ids: list[int]
    shortened: bool
    # The article or problem, as much of it as the prompt holds.
    text: str


@dataclass(frozen=True)
class PromptEncoder:
    """`max_tokens` does not count the answer, so training and inference cut a row alike."""

    family: Family
    prompt: TaskPrompt
    max_tokens: int

    @classmethod
    def for_model(
        cls, source: ModelSource, prompt: TaskPrompt, max_tokens: int, reply_tokens: int
    ) -> Self:
        """Refuse a budget that is too small for any article, or too large for the model."""
        family = load_family(source)
        encoder = cls(family, prompt, max_tokens)
        template_tokens = len(encoder.encode("", BLANK).ids)
        if template_tokens >= max_tokens:
            raise NumfillError(
                f"prompt.max_tokens={max_tokens} leaves no room for an article: the prompt "
                f"alone takes {template_tokens} tokens"
            )
        if not family.fits(max_tokens, reply_tokens):
            raise NumfillError(
                f"{source.location} holds {family.window} tokens, too few for prompt.max_tokens="
                f"{max_tokens} and a reply of {reply_tokens}. Lower prompt.max_tokens."
            )
        return encoder

    def encode(
        self, text: str, headline: str, candidates: Sequence[Candidate] = ()
    ) -> EncodedPrompt:
        """`text` is an article, or a maths problem if `headline` is empty.

        Only an article is ever cut, so a long headline or problem can exceed the budget.
        """
        if self.family.reads_excerpts:
            text, candidates = with_restatements(text, candidates)
        text = self.family.clean_article(text)
        ids = self._ids(text, headline)
        if len(ids) <= self.max_tokens or not headline:
            return EncodedPrompt(ids, False, text)
        without_article = self._ids("", headline)
        budget = self.max_tokens - len(without_article)
        while budget > 0:
            kept = self._cut(text, headline, candidates, budget)
            ids = self._ids(kept, headline)
            if len(ids) <= self.max_tokens:
                return EncodedPrompt(ids, True, kept)
            # Sentences can take more tokens joined than they did apart, so cut a little more.
            budget -= len(ids) - self.max_tokens
        return EncodedPrompt(without_article, True, "")

    def shortened_shots(self, shots: Sequence[Example]) -> list[Example]:
        """Each has the whole budget, so that a row is cut alike with any number of shots."""
        return [replace(shot, text=self.encode(shot.text, shot.headline).text) for shot in shots]

    def ids_after(self, shots: Sequence[Example], text: str, headline: str) -> list[int]:
        """A few-shot prompt. Nothing in it is cut."""
        return self.family.prompt_ids(self.prompt.messages(text, headline, shots))

    def _cut(self, text: str, headline: str, candidates: Sequence[Candidate], budget: int) -> str:
        if candidates and self.family.reads_excerpts:
            return excerpt(text, scored_offsets(candidates), budget, self.family.count_tokens).text
        return shorten(text, headline, budget, self.family.count_tokens)

    def _ids(self, text: str, headline: str) -> list[int]:
        return self.ids_after((), text, headline)


def open_encoder(source: ModelSource, settings: PromptSettings) -> PromptEncoder:
    """The encoder for a recipe's prompt files, when the length of replies is not yet known."""
    prompt = TaskPrompt.load(settings)
    return PromptEncoder.for_model(source, prompt, settings.max_tokens, reply_tokens=1)

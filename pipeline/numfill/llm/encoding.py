"""A row's prompt as token ids, within the token budget."""

from dataclasses import dataclass

from numfill.corpora.records import BLANK
from numfill.errors import NumfillError
from numfill.llm.families import Family
from numfill.llm.loading import load_family
from numfill.llm.model_source import ModelSource
from numfill.llm.prompts import TaskPrompt
from numfill.recipe import PromptSettings
from numfill.text.shortening import shorten


@dataclass(frozen=True)
class EncodedPrompt:
    ids: list[int]
    shortened: bool


@dataclass(frozen=True)
class PromptEncoder:
    """The budget leaves the answer out, so a row has the same prompt with and without it."""

    family: Family
    prompt: TaskPrompt
    max_tokens: int

    def encode(self, text: str, headline: str) -> EncodedPrompt:
        """Only an article is ever cut: a long headline or problem stays over the budget."""
        ids = self._ids(text, headline)
        if len(ids) <= self.max_tokens or not headline:
            return EncodedPrompt(ids, shortened=False)
        bare = self._ids("", headline)
        room = self.max_tokens - len(bare)
        while room > 0:
            ids = self._ids(shorten(text, headline, room, self.family.count_tokens), headline)
            if len(ids) <= self.max_tokens:
                return EncodedPrompt(ids, shortened=True)
            room -= len(ids) - self.max_tokens  # Joined, the pieces may count differently.
        return EncodedPrompt(bare, shortened=True)

    def _ids(self, text: str, headline: str) -> list[int]:
        return self.family.prompt_ids(self.prompt.messages(text, headline))


def open_encoder(
    source: ModelSource, settings: PromptSettings, reply_tokens: int = 1
) -> PromptEncoder:
    """Refuses a budget that leaves no room for an article, or that the model cannot hold."""
    family = load_family(source)
    encoder = PromptEncoder(family, TaskPrompt.load(settings), settings.max_tokens)
    if (fixed := len(encoder.encode("", BLANK).ids)) >= settings.max_tokens:
        raise NumfillError(
            f"prompt.max_tokens={settings.max_tokens} leaves no room for an article: the prompt "
            f"alone takes {fixed} tokens"
        )
    if not family.fits(settings.max_tokens, reply_tokens):
        raise NumfillError(
            f"{source.location} holds {family.window} tokens, too few for prompt.max_tokens="
            f"{settings.max_tokens} and a reply of {reply_tokens}. Lower prompt.max_tokens."
        )
    return encoder

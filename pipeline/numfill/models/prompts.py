"""The prompt files for filling a headline, and the chat messages made from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import regex

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import read_text
from numfill.corpora.records import Example
from numfill.errors import NumfillError
from numfill.recipe import PromptSettings
from numfill.shipped import locate

Message = dict[str, str]

_SLOT = regex.compile(r"\{(news|headline|problem)\}")


@dataclass(frozen=True)
class TaskPrompt:
    """The templates that a model is prompted with, in training and inference alike."""

    system: str | None
    headline: str
    problem: str

    @classmethod
    def load(cls, settings: PromptSettings) -> Self:
        return cls(
            system=_read_template(settings.system) if settings.system else None,
            headline=_read_template(settings.headline, "news", "headline"),
            problem=_read_template(settings.problem, "problem"),
        )

    def messages(self, text: str, headline: str, shots: Sequence[Example] = ()) -> list[Message]:
        """`text` is an article, or a maths problem if `headline` is empty.

        Each of `shots` comes before it, as a question and its reply.
        """
        turns = [{"role": "system", "content": self.system}] if self.system else []
        for shot in shots:
            turns.append(self._question(shot.text, shot.headline))
            turns.append({"role": "assistant", "content": shot.target})
        return [*turns, self._question(text, headline)]

    def _question(self, text: str, headline: str) -> Message:
        if headline:
            question = fill_slots(self.headline, news=text, headline=headline)
        else:
            question = fill_slots(self.problem, problem=text)
        return {"role": "user", "content": question}


def check_slots(template: str, *slots: str) -> str:
    """Return the template, or raise ValueError unless it holds just these slots, once each."""
    if sorted(_SLOT.findall(template)) != sorted(slots):
        wanted = " and ".join(f"{{{slot}}} once" for slot in slots) or "no slot"
        raise ValueError(f"this prompt must hold {wanted}")
    return template


def fill_slots(template: str, **values: str) -> str:
    """Fill every slot in one pass, so that `{headline}` inside an article stays text."""
    return _SLOT.sub(lambda slot: values[slot[1]], template)


def _read_template(file_name: str, *slots: str) -> str:
    template = read_text(DataFile(locate(file_name))).strip()
    try:
        return check_slots(template, *slots)
    except ValueError as error:
        raise NumfillError(f"{file_name}: {error}") from None

"""Base models: decoder-only models without a chat template, which continue plain text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import transformers

from numfill.errors import NumfillError
from numfill.models.families.chat import ChatFamily
from numfill.models.prompts import Message

# Some tokenizers spell the start of a text differently, so a reply is encoded after this word.
_LAST_WORD = "is"


class BaseModelFamily(ChatFamily):
    """A reply follows its question after a space, and ends with its line.

    A base model writes EOS only at the end of a whole document, so it would seldom stop there.
    """

    name = "base"
    description = "a base model, such as SmolLM2-135M"

    @classmethod
    def recognises(cls, tokenizer: Any, config: Any) -> bool:
        return type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING

    @cached_property
    def end_id(self) -> int:
        ids = self._continuation_ids("\n")
        if len(ids) != 1:
            raise NumfillError(f"{self.tokenizer.name_or_path}: has no token that ends a line")
        return ids[0]

    def prompt_ids(self, messages: Sequence[Message]) -> list[int]:
        layouts = {"system": "{}\n\n", "user": "{}", "assistant": " {}\n"}
        text = "".join(layouts[turn["role"]].format(_content(turn)) for turn in messages)
        return self._encode(self._escape_controls(text), controls=True)

    def target_ids(self, target: str) -> list[int]:
        return [
            *self._continuation_ids(f" {self._escape_controls(_on_one_line(target))}"),
            self.end_id,
        ]

    def _continuation_ids(self, text: str) -> list[int]:
        return self._encode(_LAST_WORD + text)[len(self._encode(_LAST_WORD)) :]


def _content(turn: Message) -> str:
    return _on_one_line(turn["content"]) if turn["role"] == "assistant" else turn["content"]


def _on_one_line(reply: str) -> str:
    """A line break within a worked reply would end it."""
    return " ".join(reply.split())

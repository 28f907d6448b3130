"""Decoder-only models, prompted through their chat template."""

import copy
import inspect
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Any

import jinja2
import torch
import transformers
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from numfill.errors import NumfillError
from numfill.models.family import (
    IGNORED,
    Batch,
    GenerativeFamily,
    Prefill,
    padded,
    padded_inputs,
    run_model,
)
from numfill.models.prompts import Message
from numfill.models.token_ids import Prompts, common_prefix_length

# A word that no template holds. It is put in a turn to see what the template does with that turn.
_PROBE = "numfillprobe"
# Some templates print today's date, which would differ between training and inference.
_TEMPLATE_DAY = date(2024, 1, 1)


class ChatFamily(GenerativeFamily):
    name = "chat"
    description = "a chat model with a chat template, such as SmolLM2-135M-Instruct"
    model_class = transformers.AutoModelForCausalLM
    trainers = ("packed", "padded")
    engines = ("vllm", "packed", "padded", "endpoint")
    supports_zero3 = True
    supports_packing = True

    def __init__(self, tokenizer: Any, config: Any) -> None:
        super().__init__(tokenizer, config)
        architecture: Any = transformers.MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
        self._forward_parameters = inspect.signature(architecture.forward).parameters
        self._cache_name = "cache" if "cache" in self._forward_parameters else "past_key_values"

    @classmethod
    def recognises(cls, tokenizer: Any, config: Any) -> bool:
        is_causal = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        return is_causal and bool(tokenizer.chat_template)

    @cached_property
    def end_id(self) -> int:
        """The first control token that the template puts after a reply. It need not be EOS."""
        turns = [{"role": "user", "content": "?"}, {"role": "assistant", "content": _PROBE}]
        after_reply = self._render(turns, add_generation_prompt=False).rpartition(_PROBE)[2]
        for token in self._encode(after_reply):
            # Some vocabularies list runs of whitespace among their added tokens.
            is_blank = not self.decode([token], controls=True).strip()
            if token in self.tokenizer.added_tokens_decoder and not is_blank:
                return token
        if self.tokenizer.eos_token_id is None:
            raise NumfillError(f"{self.tokenizer.name_or_path}: has no token that ends a reply")
        return int(self.tokenizer.eos_token_id)

    def prompt_ids(self, messages: Sequence[Message]) -> list[int]:
        turns = [{**turn, "content": self._escape_controls(turn["content"])} for turn in messages]
        if turns[0]["role"] == "system" and not self._takes_system_turn:
            system = turns.pop(0)
            turns[0]["content"] = f"{system['content']}\n\n{turns[0]['content']}"
        prompt = self._render(turns, add_generation_prompt=True)
        # Some templates ignore `enable_thinking`, and open a block of thoughts. An answer belongs
        # after it, so it is closed empty, as the templates that do heed the option close it.
        if prompt.rstrip().endswith("<think>"):
            prompt = f"{prompt.rstrip()}\n\n</think>\n\n"
        # The template writes any BOS token, so the tokenizer must not add a second.
        return self._encode(prompt, controls=False)

    def prompt_batch(self, prompts: Prompts) -> Batch:
        return padded_inputs(prompts, self.pad_id, "left")

    def training_batch(self, prompts: Prompts, targets: Prompts) -> Batch:
        rows = [[*prompt, *target[:-1]] for prompt, target in zip(prompts, targets, strict=True)]
        batch = self.prompt_batch(rows) | {"labels": padded(targets, IGNORED, "left")}
        if "position_ids" in self._forward_parameters:
            # Positions count from each row's first real token, not from its left padding.
            batch["position_ids"] = (batch["attention_mask"].cumsum(-1) - 1).clamp(min=0)
        return batch | self._last_logits_only(batch["labels"].shape[1])

    def fits(self, prompt_tokens: int, reply_tokens: int) -> bool:
        return self.window is None or prompt_tokens + reply_tokens <= self.window

    def reply_start(self, prompt_length: int) -> int:
        return prompt_length

    def prefill(self, model: Any, prompt: Sequence[int]) -> Prefill:
        # The last token is left unread, because reading it gives the reply's first logits.
        output = self._read(model, prompt[:-1], cache=None)
        cache = getattr(output, self._cache_name, None)
        if not _is_key_value_cache(cache):
            return super().prefill(model, prompt)
        return _KeyValuePrefill(self, prompt, cache, self._cache_name)

    def next_token_logits(
        self, model: Any, prompts: Prompts, reply_prefix: Sequence[int]
    ) -> Iterator[torch.Tensor]:
        """Few-shot prompts share a long prefix, their examples, which is read only once."""
        rows = [[*prompt, *reply_prefix] for prompt in prompts]
        shared = common_prefix_length([row[:-1] for row in rows])
        cache = None
        if shared:
            cache = getattr(self._read(model, rows[0][:shared], cache=None), self._cache_name)
        for row in rows:
            # The model appends to the cache that it is given, so each row gets a copy.
            yield self._read(model, row[shared:], copy.deepcopy(cache)).logits[0, -1]

    def _read(self, model: Any, ids: Sequence[int], cache: Any) -> Any:
        inputs = {"input_ids": torch.tensor([ids]), self._cache_name: cache, "use_cache": True}
        return run_model(model, inputs | self._last_logits_only(1))

    def _last_logits_only(self, positions: int) -> Batch:
        """The input that makes the output head skip earlier positions, if the model takes it."""
        return {"logits_to_keep": positions} if "logits_to_keep" in self._forward_parameters else {}

    @cached_property
    def _takes_system_turn(self) -> bool:
        """Some templates raise an error on a system turn, and some drop it in silence."""
        turns = [{"role": "system", "content": _PROBE}, {"role": "user", "content": "?"}]
        try:
            return _PROBE in self._render(turns, add_generation_prompt=True)
        except jinja2.TemplateError:
            return False

    def _render(self, turns: Sequence[Message], *, add_generation_prompt: bool) -> str:
        return str(
            self.tokenizer.apply_chat_template(
                turns,
                tokenize=False,
                add_generation_prompt=add_generation_prompt,
                enable_thinking=False,
                strftime_now=_TEMPLATE_DAY.strftime,
            )
        )


class _KeyValuePrefill(Prefill):
    """Keeps the keys and values of all but the last token of the prompt."""

    def __init__(
        self, family: ChatFamily, prompt: Sequence[int], cache: Any, cache_name: str
    ) -> None:
        super().__init__(family, prompt)
        self._cache = cache
        self._cache_name = cache_name

    def cached_inputs(self, rows: int) -> Batch:
        cache = copy.deepcopy(self._cache)
        cache.batch_repeat_interleave(rows)
        return {self._cache_name: cache}

    def scoring_batch(self, targets: Prompts) -> Batch:
        # Padding goes on the right, where causal attention ignores it without a mask.
        rows = [[self._prompt[-1], *target[:-1]] for target in targets]
        return self.cached_inputs(len(targets)) | {
            "input_ids": padded(rows, self._family.pad_id, "right"),
            "labels": padded(targets, IGNORED, "right"),
        }


def _is_key_value_cache(cache: Any) -> bool:
    """False for a model with recurrent layers, whose state cannot be repeated over a batch."""
    layer_types = {type(layer) for layer in getattr(cache, "layers", ())}
    return bool(layer_types) and layer_types <= {DynamicLayer, DynamicSlidingWindowLayer}

"""How a run prompts its model and decodes the replies.

A run stores these settings whole, so that it can answer later without its recipe or prompt files.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from numfill.corpora.records import Example
from numfill.inference.engine import Ability, Decoding
from numfill.inference.selection import can_score
from numfill.models.prompts import TaskPrompt
from numfill.recipe import Recipe
from numfill.text.replies import reply_token_limit

# A chat API cannot be held to a bare number, so its reply may be a sentence or the whole headline.
_TOKENS_FOR_A_SENTENCE = 64
_TOKENS_FOR_THINKING = 4096


@dataclass(frozen=True)
class InferenceSettings:
    prompt: TaskPrompt
    # The token budget of a prompt.
    max_tokens: int
    # Whether the model replies with the number alone. Otherwise it writes its working first.
    aligned: bool
    decoding: Decoding
    # The solved examples that come before each row.
    shots: tuple[Example, ...] = ()
    # How many replies are drawn for each row, to vote on its answer.
    samples: int = 1
    # The token limit for a chat model that turns out to think first, unless the user has set one.
    thinking_tokens: int | None = None

    @classmethod
    def of(cls, recipe: Recipe, shots: Sequence[Example] = ()) -> Self:
        infer, aligned = recipe.infer, recipe.align.enabled
        default_limit = reply_token_limit(worked=not aligned)
        if recipe.chat_model:
            default_limit = max(default_limit, _TOKENS_FOR_A_SENTENCE)
        decoding = Decoding(
            max_new_tokens=infer.max_new_tokens or default_limit,
            number_only=infer.constrain and aligned and not recipe.chat_model,
            temperature=infer.temperature,
            seed=recipe.seed if infer.temperature else None,
            # A model that writes its working first gives no useful score to a bare number.
            scored=aligned and can_score(infer.engine),
        )
        # Inference sees no maths problems, so editing their template must not make it stale.
        prompt = replace(TaskPrompt.load(recipe.prompt), problem="")
        thinking = _TOKENS_FOR_THINKING if recipe.chat_model and not infer.max_new_tokens else None
        budget = recipe.prompt.max_tokens
        return cls(prompt, budget, aligned, decoding, tuple(shots), infer.samples, thinking)

    def needs(self) -> set[Ability]:
        """What an engine must be able to do, to run with these settings."""
        is_needed = {
            Ability.SAMPLE: self.decoding.temperature > 0,
            Ability.CONSTRAIN: self.decoding.number_only,
            Ability.WRITE_WORKING: not self.aligned,
            Ability.FOLLOW_EXAMPLES: bool(self.shots),
            Ability.SCORE: self.decoding.scored,
        }
        return {ability for ability, needed in is_needed.items() if needed}

"""The few-shot prompt that classifies a maths problem, read from a YAML file."""

from typing import Annotated, Any, Literal, Self, get_args

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from numfill.corpora.formats.yaml_files import read_yaml_mapping
from numfill.errors import NumfillError
from numfill.models.prompts import Message, check_slots, fill_slots
from numfill.shipped import locate

Label = Literal["application", "calculation"]
LABELS: tuple[Label, ...] = get_args(Label)

_Text = Annotated[str, AfterValidator(str.strip)]


class _PromptPart(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class LabelledProblem(_PromptPart):
    problem: _Text
    label: Label


class ReplyWords(_PromptPart):
    """The word that the model replies with for each label."""

    application: _Text
    calculation: _Text

    @model_validator(mode="after")
    def _words_differ(self) -> Self:
        first, second = self.application.lower(), self.calculation.lower()
        if not first or not second or first == second:
            raise ValueError("must be two different words")
        return self


class DiscoverPrompt(_PromptPart):
    instruction: _Text
    question: _Text
    replies: ReplyWords
    examples: list[LabelledProblem]
    # The model is never shown these as examples. The local classifier sets its threshold on them.
    calibration: list[LabelledProblem] = []

    @field_validator("question")
    @classmethod
    def _has_a_problem_slot(cls, question: str) -> str:
        return check_slots(question, "problem")

    @classmethod
    def load(cls, file_name: str) -> Self:
        try:
            return cls.model_validate(read_yaml_mapping(locate(file_name)))
        except ValidationError as error:
            causes = "; ".join(map(_describe_fault, error.errors()))
            raise NumfillError(f"{file_name}: {causes}") from None

    @property
    def reply_words(self) -> dict[Label, str]:
        return {"application": self.replies.application, "calculation": self.replies.calculation}

    def identity(self) -> dict[str, Any]:
        """The prompt in the form that fingerprints and cached labels are keyed on.

        Any change to this form would make every stored result of `discover` stale.
        """
        return {
            "instruction": self.instruction,
            "question": self.question,
            "replies": self.reply_words,
            "examples": [(example.problem, example.label) for example in self.examples],
            "calibration": [(example.problem, example.label) for example in self.calibration],
        }

    def messages(self, problem: str) -> list[Message]:
        turns = [{"role": "system", "content": self.instruction}]
        for example in self.examples:
            turns.append(self._user_turn(example.problem))
            turns.append({"role": "assistant", "content": self.reply_words[example.label]})
        return [*turns, self._user_turn(problem)]

    def label_in(self, reply: str, *, cut: bool = False) -> Label | None:
        """The label whose word starts the reply, or else the only one whose word it holds."""
        # A reasoning model thinks first. If its thinking was cut off, it has not answered.
        reply = reply.rpartition("</think>")[2]
        if "<think>" in reply:
            return None
        at_the_start, anywhere = r"^\W*", r"\b"
        # A reply that was cut may have named one label on its way to the other.
        for anchor in (at_the_start,) if cut else (at_the_start, anywhere):
            found = [
                label
                for label, word in self.reply_words.items()
                if regex.search(rf"(?i){anchor}{regex.escape(word)}\b", reply)
            ]
            if len(found) == 1:
                return found[0]
        return None

    def _user_turn(self, problem: str) -> Message:
        return {"role": "user", "content": fill_slots(self.question, problem=problem)}


def _describe_fault(fault: ErrorDetails) -> str:
    """For example: "`examples`, item 3, `label`: Input should be 'application' or ..."."""
    path = [f"item {step + 1}" if isinstance(step, int) else f"`{step}`" for step in fault["loc"]]
    if fault["type"] == "model_type":  # pydantic's message would name one of our classes.
        cause = "expected `key: value` lines"
    else:
        cause = fault["msg"].removeprefix("Value error, ")
    return f"{', '.join(path)}: {cause}"

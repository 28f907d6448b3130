"""Every setting of a run, validated. docs/recipes.md describes each key."""

import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PlainSerializer,
    PositiveFloat,
    PositiveInt,
    model_validator,
)


def as_list(value: object) -> object:
    """Let a setting that takes a list be given as one value, or as null."""
    if value is None:
        return []
    return [value] if isinstance(value, str | int) else value


Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], BeforeValidator(as_list)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
# Those of transformers' schedules that need no further settings.
Scheduler = Literal[
    "cosine",
    "cosine_with_restarts",
    "linear",
    "polynomial",
    "constant",
    "constant_with_warmup",
    "inverse_sqrt",
]


class Section(BaseModel):
    """A group of settings that cannot be changed, and that refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        # Validators are built on first use, which keeps `--help` quick.
        defer_build=True,
        # A given 1 becomes the float 1.0. A default 1 must too, or their fingerprints would differ.
        validate_default=True,
    )


# What `check` asks, and by default `qnli` too.
ENTAILMENT_MODEL = (
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    "@b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"
)


class PretrainedSettings(Section):
    """Which pretrained model to load, and how. `numfill qnli` has these keys too."""

    name: Name
    revision: Name | None = None
    dtype: Literal["auto", "fastest", "float32", "bfloat16"] = "auto"
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    allow_pickle: bool = False


class ModelSettings(PretrainedSettings):
    packing: bool = True


class DataSettings(Section):
    train: Names = []
    validation: Name | None = None
    eval: Name | None = None
    test: Name | None = None
    sample_submission: Name | None = None
    require_test: bool = False
    skip_bad_rows: bool = False
    drop_eval_overlap: bool = True
    validation_rows: NonNegativeInt = 500
    max_train_rows: PositiveInt | None = None


class PromptSettings(Section):
    system: Name | None = "numfill:prompts/system.txt"
    headline: Name = "numfill:prompts/headline.txt"
    problem: Name = "numfill:prompts/problem.txt"
    max_tokens: PositiveInt = 1024
    shots: NonNegativeInt = 0


class EndpointSettings(Section):
    base_url: Name | None = None
    api_key_env: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] = "OPENAI_API_KEY"
    concurrency: PositiveInt = 8
    retries: NonNegativeInt = 5
    timeout_seconds: PositiveFloat = 60
    extra_body: Annotated[dict[str, JsonValue], BeforeValidator(lambda given: given or {})] = {}

    @model_validator(mode="after")
    def _leaves_the_request_to_numfill(self) -> Self:
        if taken := self.extra_body.keys() & {"model", "messages", "prompt", "n", "stream"}:
            raise ValueError(f"extra_body may not set `{min(taken)}`")
        return self

    def identify(self, model: str | None) -> str:
        """What decides a server's replies, for a fingerprint. Its address is no part of that."""
        return f"{model} {json.dumps(self.extra_body, sort_keys=True)}".removesuffix(" {}")

    @property
    def public_url(self) -> str | None:
        """`base_url` without any password before its host, or any key in its query."""
        return self.base_url and re.sub(r"[^/]*@|\?.*", "", self.base_url)


class DiscoverEndpointSettings(EndpointSettings):
    max_tokens: PositiveInt = 16


class DiscoverSettings(Section):
    enabled: bool = True
    sources: Names = []
    variable_only: bool = True
    keep: Literal["application", "calculation", "all"] = "application"
    max_problems: PositiveInt | None = None
    classifier: Literal["local", "endpoint"] = "local"
    model: Name | None = None
    prompt: Name = "numfill:prompts/discover.yaml"
    engine: Literal["auto", "transformers", "vllm"] = "auto"
    endpoint: DiscoverEndpointSettings = Field(default_factory=DiscoverEndpointSettings)

    @model_validator(mode="after")
    def _endpoint_names_its_model(self) -> Self:
        if self.enabled and self.classifier == "endpoint" and self.model is None:
            raise ValueError("classifier=endpoint needs discover.model, the model that it serves")
        return self


class AugmentSettings(Section):
    enabled: bool = True
    copies: NonNegativeInt = 1
    keep_dateline_first: bool = True
    keep_questions_last: bool = True


class AlignSettings(Section):
    enabled: bool = True


class ShortlistSettings(Section):
    size: Annotated[int, Field(ge=1, le=20)] = 8
    second_number_share: Annotated[float, Field(ge=0, le=1)] = 0.16
    restyled_share: Annotated[float, Field(ge=0, le=1)] = 0.3


class RerankSettings(Section):
    enabled: bool = False
    model: Name | None = None
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.98
    max_tokens: Annotated[int, Field(ge=32)] = 128


class LoraSettings(Section):
    enabled: bool = False
    rank: PositiveInt = 16
    alpha: PositiveInt = 32
    target_modules: Names = []
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0
    merge: bool = True
    bits: int | None = None

    @model_validator(mode="after")
    def _quantizes_only_under_adapters(self) -> Self:
        if self.bits not in (None, 4):
            raise ValueError("train.lora.bits must be 4, or null")
        if self.bits and not self.enabled:
            raise ValueError("train.lora.bits needs train.lora.enabled=true")
        return self


class TrainSettings(Section):
    enabled: bool = True
    objective: Literal["generate", "choose"] = "generate"
    hardest_share: Annotated[float, Field(gt=0, le=1)] = 1
    frozen_layers: NonNegativeInt | None = None
    epochs: PositiveFloat = 1
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 8
    accumulation: PositiveInt = 1
    learning_rate: PositiveFloat = 2e-5
    optimizer: Name = "adamw_torch_fused"
    scheduler: Scheduler = "cosine"
    max_grad_norm: NonNegativeFloat = 1
    seed: Seed | None = None
    warmup_share: Annotated[float, Field(ge=0, lt=1)] = 0.03
    weight_decay: NonNegativeFloat = 0
    dropout: bool = True
    checkpoint_steps: PositiveInt = 500
    log_steps: PositiveInt = 10
    eval_steps: PositiveInt | None = None
    keep_best: bool | None = None
    patience: PositiveInt | None = None
    report_to: Names = []
    lora: LoraSettings = Field(default_factory=LoraSettings)
    activation_checkpointing: bool = False
    deepspeed: Name | None = None
    ranks: PositiveInt | None = None

    @model_validator(mode="after")
    def _settings_go_together(self) -> Self:
        if (self.ranks or 1) > 1 and self.deepspeed is None:
            raise ValueError("more than one rank needs train.deepspeed, such as zero2")
        if self.objective == "choose" and self.deepspeed:
            raise ValueError("objective=choose trains in one process. Unset train.deepspeed")
        if self.objective != "choose" and self.hardest_share < 1:
            raise ValueError("train.hardest_share needs train.objective=choose")
        if self.frozen_layers is not None and (self.lora.enabled or self.deepspeed):
            raise ValueError("train.frozen_layers does not go with LoRA or DeepSpeed")
        if self.lora.bits and self.deepspeed:
            raise ValueError("train.lora.bits trains on one device. Unset train.deepspeed")
        if (self.keep_best or self.patience) and not self.eval_steps:
            raise ValueError("train.keep_best and train.patience need train.eval_steps")
        return self

    @property
    def keeps_best(self) -> bool:
        """Early stopping ends on steps that did not help, so by default it keeps the best."""
        return bool(self.patience) if self.keep_best is None else self.keep_best

    @property
    def saves_adapter(self) -> bool:
        return self.lora.enabled and not self.lora.merge

    @property
    def inference_bits(self) -> int | None:
        """An adapter that is saved alone answers on the same weights that it was trained on."""
        return self.lora.bits if self.enabled and self.saves_adapter else None

    def rows_per_step(self, ranks: int) -> int:
        return self.batch_size * self.accumulation * ranks


class InferStageSettings(Section):
    enabled: bool = True
    batch_size: PositiveInt = 16
    constrain: bool = True
    max_new_tokens: PositiveInt | None = None
    temperature: NonNegativeFloat = 0
    samples: PositiveInt = 1
    engine: Literal["auto", "transformers", "vllm", "endpoint", "chat"] = "auto"
    served_model: Name | None = None
    endpoint: EndpointSettings = Field(default_factory=EndpointSettings)

    @model_validator(mode="after")
    def _endpoint_names_its_model(self) -> Self:
        if self.engine == "endpoint" and self.served_model is None:
            raise ValueError("engine=endpoint needs infer.served_model, the name that it serves")
        if self.samples > 1 and not self.temperature:
            raise ValueError("greedy samples are all alike. Set infer.temperature above 0")
        return self


class VllmSettings(Section):
    tensor_parallel: PositiveInt | None = None
    gpu_memory_share: Annotated[float, Field(gt=0, le=1)] = 0.9


class PostprocessSettings(Section):
    # One mode is stored as text and not as a list, so that its fingerprint is that of the text.
    mode: Annotated[
        list[Literal["auto", "none", "nearest", "grounded"]],
        BeforeValidator(as_list),
        Field(min_length=1),
        PlainSerializer(lambda modes: modes if len(modes) > 1 else modes[0]),
    ] = ["auto"]

    def allows(self, mode: str) -> bool:
        return mode in self.mode or "auto" in self.mode


class SubmitSettings(Section):
    answers: Literal["written", "numeric"] = "written"


class RunSettings(Section):
    """The keys that a headline recipe and a QNLI recipe share."""

    run_dir: Name
    seed: Seed = 0


class Recipe(RunSettings):
    reuse_siblings: bool = True
    model: ModelSettings
    data: DataSettings
    prompt: PromptSettings = Field(default_factory=PromptSettings)
    discover: DiscoverSettings = Field(default_factory=DiscoverSettings)
    augment: AugmentSettings = Field(default_factory=AugmentSettings)
    align: AlignSettings = Field(default_factory=AlignSettings)
    shortlist: ShortlistSettings = Field(default_factory=ShortlistSettings)
    rerank: RerankSettings = Field(default_factory=RerankSettings)
    train: TrainSettings = Field(default_factory=TrainSettings)
    infer: InferStageSettings = Field(default_factory=InferStageSettings)
    vllm: VllmSettings = Field(default_factory=VllmSettings)
    postprocess: PostprocessSettings = Field(default_factory=PostprocessSettings)
    submit: SubmitSettings = Field(default_factory=SubmitSettings)

    @model_validator(mode="after")
    def _has_what_its_stages_need(self) -> Self:
        if self.train.enabled and not self.data.train:
            raise ValueError("data.train is empty. Name a file, or set train.enabled=false")
        if "grounded" in self.postprocess.mode and not self.data.train:
            raise ValueError("postprocess.mode=grounded needs data.train, to fit its ranker")
        if self.train.objective == "choose" and not self.align.enabled:
            raise ValueError("train.objective=choose writes no working. Set align.enabled=true")
        if not self.infer.enabled and self.train.enabled:
            raise ValueError("nothing would ask the trained model. Set infer.enabled=true")
        if not self.infer.enabled and not (self.shortlists and self._may_ground):
            raise ValueError(
                "with infer.enabled=false the shortlists answer, which needs data.train, and "
                "postprocess.mode set to auto or grounded"
            )
        if self.data.require_test and self.data.test is None:
            raise ValueError("this recipe needs a test file. Set data.test")
        if self.data.eval is None and self.data.test is None:
            raise ValueError("there is nothing to answer. Set data.eval or data.test")
        has_validation_rows = self.data.validation or self.data.validation_rows
        if self.train.enabled and self.train.eval_steps and not has_validation_rows:
            raise ValueError("train.eval_steps needs data.validation, or data.validation_rows")
        if self.train.enabled and (self.prompt.shots or self.infer.engine == "chat"):
            setting = "prompt.shots" if self.prompt.shots else "infer.engine=chat"
            raise ValueError(f"{setting} asks a model as it is. Set train.enabled=false")
        if self.train.enabled and self.train.deepspeed and self.model.device == "mps":
            raise ValueError("DeepSpeed does not run with model.device=mps")
        if self.prompt.shots and not self.data.train:
            raise ValueError("prompt.shots needs data.train, to take its examples from")
        return self

    def resolved(self) -> dict[str, Any]:
        """Every key, defaults included, for a file that gives the same run. It holds no secret."""
        settings = self.model_dump(mode="json")
        if self.train.max_steps and "epochs" not in self.train.model_fields_set:
            del settings["train"]["epochs"]  # It has no effect, and naming both draws a warning.
        for section in ("discover", "infer"):
            settings[section]["endpoint"]["base_url"] = getattr(self, section).endpoint.public_url
        return settings

    def on_ranks(self, ranks: int | None) -> Self:
        """A cluster's count of ranks, if there is one, takes the place of `train.ranks`."""
        if not (ranks and self.train.deepspeed):
            return self
        return self.model_copy(update={"train": self.train.model_copy(update={"ranks": ranks})})

    @property
    def training_seed(self) -> int:
        return self.seed if self.train.seed is None else self.train.seed

    @property
    def chat_model(self) -> str | None:
        """The name that a chat API knows the model by, if the recipe asks one."""
        if self.infer.enabled and self.infer.engine == "chat":
            return self.infer.served_model or self.model.name
        return None

    @property
    def trains_to_choose(self) -> bool:
        """Whether the model learns to pick a shortlisted candidate, and not to write an answer."""
        return self.train.enabled and self.train.objective == "choose"

    @property
    def shortlists(self) -> bool:
        """Whether the run fits a ranker and shortlists candidates, which takes training data."""
        return (self.trains_to_choose or self._may_ground) and bool(self.data.train)

    @property
    def reranks(self) -> bool:
        """Whether a frozen model reranks the shortlists. Only a grounded answer would show it."""
        return self.rerank.enabled and self.shortlists and self._may_ground

    @property
    def reranker_model(self) -> ModelSettings:
        """It always runs in int8, so the precision that `model` asks for is left out."""
        if self.rerank.model in (None, self.model.name):
            return ModelSettings(name=self.model.name, revision=self.model.revision)
        return ModelSettings(name=self.rerank.model)

    @property
    def _may_ground(self) -> bool:
        return self.postprocess.allows("grounded")

    @property
    def training_sources(self) -> list[str]:
        """The files of `data.train`, or none if no stage learns from them."""
        is_used = self.train.enabled or self.shortlists or self.prompt.shots
        return self.data.train if is_used else []

    @property
    def maths_sources(self) -> list[str]:
        """The files of `discover.sources`, or none if the model will not train on maths."""
        wanted = self.train.enabled and self.discover.enabled and not self.trains_to_choose
        return self.discover.sources if wanted else []

    @property
    def sources(self) -> list[str]:
        """Every data file that the run reads."""
        data = self.data
        answered = [data.validation, data.eval, data.test, data.sample_submission]
        return [*self.training_sources, *filter(None, answered), *self.maths_sources]

    @property
    def classes_problems(self) -> bool:
        """Whether a classifier must label the maths problems, to decide which are kept."""
        return bool(self.maths_sources) and self.discover.keep != "all"

"""Random models in the shapes of real ones, and rows for them, made without a network."""

import random
import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers

from numfill.models.devices import device_of
from numfill.models.loading import load_family, quiet_transformers
from numfill.models.source import ModelSource
from numfill.recipe import ModelSettings, TrainSettings
from numfill.training.job import TrainingJob, TrainingRow

_CONTROLS = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>"}
_CHAT_TEMPLATE = (
    "{% for turn in messages %}<s>{{ turn.role }}\n{{ turn.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
_TOKEN_IDS = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}


class Skipped(Exception):
    """A check cannot run on this machine. The message says what it needs."""


def _new_model(name: str, *, tiny: bool) -> Any:
    """These are the shapes of Qwen3-0.6B, flan-t5-base and roberta-large."""
    sizes = {"chat": (28, 1024, 3072, 16, 151_936), "encoder_decoder": (12, 768, 2048, 12, 32_128)}
    sizes["masked"] = 24, 1024, 4096, 16, 50_265
    layers, width, wide, heads, vocabulary = (2, 128, 128, 2, 128) if tiny else sizes[name]
    common = _TOKEN_IDS | {"vocab_size": vocabulary}
    if name == "encoder_decoder":
        shape = {"num_layers": layers, "d_model": width, "d_ff": wide, "num_heads": heads}
        config = transformers.T5Config(
            **common, **shape, feed_forward_proj="gated-gelu", decoder_start_token_id=1
        )
        return transformers.T5ForConditionalGeneration(config)
    common |= {"num_hidden_layers": layers, "hidden_size": width, "intermediate_size": wide}
    common["num_attention_heads"] = heads
    if name == "masked":
        config = transformers.RobertaConfig(**common, max_position_embeddings=514)
        return transformers.RobertaForMaskedLM(config)
    config = transformers.Qwen3Config(
        **common, num_key_value_heads=heads // 2, head_dim=128, tie_word_embeddings=True
    )
    return transformers.Qwen3ForCausalLM(config)


def _tokenizer(name: str) -> Any:
    """One token for each character."""
    characters = string.digits + string.ascii_letters + string.punctuation + " \n"
    vocabulary = {token: index for index, token in enumerate([*_CONTROLS.values(), *characters])}
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="<unk>"))
    backend.decoder = tokenizers.decoders.Fuse()
    roles = {f"{role}_token": token for role, token in _CONTROLS.items()}
    template = _CHAT_TEMPLATE if name == "chat" else None
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, **roles, sep_token="</s>", chat_template=template
    )


@dataclass(frozen=True)
class Bench:
    folder: Path
    tiny: bool

    @property
    def settings(self) -> ModelSettings:
        return ModelSettings(
            name="random", dtype="bfloat16", device="auto" if self.tiny else "cuda"
        )

    @property
    def work_folder(self) -> Path:
        """It is emptied after each check, as a checkpoint takes several GB."""
        return self.folder / "work"

    @property
    def longest_prompt(self) -> int:
        return 80 if self.tiny else 500

    def source_at(self, folder: Path) -> ModelSource:
        return ModelSource(str(folder), None, self.settings)

    def source(self, name: str) -> ModelSource:
        if not (folder := self.folder / name).is_dir():
            torch.manual_seed(0)
            with torch.device(device_of(self.settings)):  # A CPU would take a minute over this.
                model = _new_model(name, tiny=self.tiny)
            with quiet_transformers():
                model.save_pretrained(folder)
            _tokenizer(name).save_pretrained(folder)
        return self.source_at(folder)

    def rows(self, name: str, count: int) -> list[TrainingRow]:
        """Their lengths vary widely, as articles' do."""
        family, rng, rows = load_family(self.source(name)), random.Random(0), []
        for _ in range(count):
            length = rng.randint(self.longest_prompt // 3, self.longest_prompt - 25)
            text = "".join(rng.choices(string.ascii_lowercase + " ", k=length))
            prompt = family.prompt_ids([{"role": "user", "content": f"{text}____"}])
            rows.append(TrainingRow(prompt, family.target_ids("120")))
        return rows

    def job(self, name: str, **settings: Any) -> TrainingJob:
        self.work_folder.mkdir(exist_ok=True)
        rate = 1e-3 if self.tiny else 2e-5
        train = TrainSettings(
            **settings, learning_rate=rate, warmup_share=0, log_steps=1, dropout=False
        )
        folder, pause_file = self.work_folder / "train", self.work_folder / "pause"
        return TrainingJob(self.source(name), train, 0, folder, name, pause_file)

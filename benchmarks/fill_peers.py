"""Fill a blank with a masked model on the whole article, as one would without numfill.

Each peer's answer is the likeliest token that is a number.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic

from numfill.corpora.records import BLANK
from numfill.encoders.session import thread_count

Pairs = list[tuple[str, str]]
TOKENIZER_OPTIONS = {"truncation": True, "max_length": 512}


def masked_text(news: str, headline: str, tokenizer) -> str:
    return f"{headline.replace(BLANK, tokenizer.mask_token)}\n{news}"


class PipelinePeer:
    """transformers' fill-mask pipeline as it comes."""

    def __init__(self, name: str, revision: str) -> None:
        torch.set_num_threads(thread_count())
        self._pipeline = transformers.pipeline("fill-mask", name, revision=revision, device="cpu")

    def __call__(self, pairs: Pairs) -> list[str]:
        answers = []
        for news, headline in pairs:
            text = masked_text(news, headline, self._pipeline.tokenizer)
            best = self._pipeline(text, top_k=100, tokenizer_kwargs=TOKENIZER_OPTIONS)
            tokens = (each["token_str"].strip() for each in best)
            answers.append(next((token for token in tokens if token.isdecimal()), ""))
        return answers


class _AtTheMask(torch.nn.Module):
    def __init__(self, model) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask_index: torch.Tensor) -> torch.Tensor:
        states = self.model.base_model(input_ids=ids).last_hidden_state
        return self.model.lm_head(states[0].index_select(0, mask_index))


class OnnxPeer:
    """The stock export and quantizer. Like ours, it runs its output layer on the mask alone, and
    gives each thread a row of its own.
    """

    def __init__(self, name: str, revision: str, folder: Path) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        tokens = self._tokenizer.batch_decode([[token] for token in range(len(self._tokenizer))])
        self._numbers = {
            i: text.strip() for i, text in enumerate(tokens) if text.strip().isdecimal()
        }
        model = transformers.AutoModelForMaskedLM.from_pretrained(name, revision=revision)
        plain, quantized = folder / "float32.onnx", folder / "int8.onnx"
        torch.onnx.export(
            _AtTheMask(model).eval(),
            (torch.arange(5, 25)[None], torch.tensor([3])),
            input_names=["ids", "mask_index"],
            dynamic_shapes=[{1: torch.export.Dim("tokens", min=3, max=512)}, None],
            dynamo=True,
            verbose=False,
        ).save(plain)
        quantize_dynamic(
            plain, quantized, ["MatMul"], per_channel=True, weight_type=QuantType.QInt8
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(quantized, options)

    def __call__(self, pairs: Pairs) -> list[str]:
        texts = [masked_text(news, headline, self._tokenizer) for news, headline in pairs]
        with ThreadPoolExecutor(thread_count()) as pool:
            return list(pool.map(self._fill, self._tokenizer(texts, **TOKENIZER_OPTIONS).input_ids))

    def _fill(self, ids: list[int]) -> str:
        mask_index = ids.index(self._tokenizer.mask_token_id)
        inputs = {"ids": np.array([ids]), "mask_index": np.array([mask_index])}
        ((logits,),) = self._session.run(None, inputs)
        return self._numbers[max(self._numbers, key=logits.__getitem__)]

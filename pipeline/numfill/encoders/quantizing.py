"""Make a model's int8 form once, and keep it in the cache."""

import logging
from collections.abc import Callable

from filelock import FileLock
from safetensors import SafetensorError
from tokenizers import Tokenizer

from numfill.encoders.session import Encoder
from numfill.errors import NumfillError
from numfill.models.source import HubError, ModelSource
from numfill.storage.atomic import atomic_write, remove_drafts
from numfill.storage.cache import cache_dir
from numfill.storage.digests import digest

log = logging.getLogger(__name__)

# Raise this when the graph changes, so that neither an old graph nor its features are reused.
GRAPH_VERSION = 1
_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
# The channels that run large are the same on any text, so one invented story shows them.
_CALIBRATION_TEXT = (
    "Ferry Fire Hurts<mask>, Shuts Route for Months\n"
    "(Mar 4, 2019) A ferry caught fire off the north pier on Sunday, and 14 of its 212 passengers "
    'were hurt. "We were lucky," says the captain, 58, who has sailed the route since 1994. Two '
    "tugs towed it in. Repairs will cost $1.3 million, or about 40% of what the line earned last "
    "year, and may take six months; fares won't rise. Why did the alarm fail? No one knows yet."
)
_CALIBRATION_TOKENS = 128


def require_roberta(source: ModelSource, max_tokens: int) -> None:
    config = source.config()
    if (config.get("model_type"), config.get("hidden_act")) != ("roberta", "gelu"):
        raise NumfillError(
            f"{source.location}: reranking needs a RoBERTa model. Set rerank.model to one, such "
            "as FacebookAI/roberta-large, or set rerank.enabled=false."
        )
    window = config["max_position_embeddings"] - config["pad_token_id"] - 1
    if max_tokens > window:
        raise NumfillError(f"{source.location} holds {window} tokens. Lower rerank.max_tokens.")


def quantized_encoder(identity: dict[str, str], find_source: Callable[[], ModelSource]) -> Encoder:
    """The cached file holds the tokenizer too, so only the first call looks for the model."""
    name = f"v{GRAPH_VERSION}-{digest(identity['content'])[:16]}.onnx"
    path = cache_dir() / "int8" / name
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".lock"):
            remove_drafts(path.parent)
            if not path.is_file():  # Another process may have made it while this one waited.
                graph = build_graph(find_source(), quantized=True)
                with atomic_write(path, binary=True) as out:
                    out.write(graph)
                del graph
    try:
        return Encoder(path)
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise NumfillError(f"{path}: cannot be loaded ({error}). Delete it, and retry.") from error


def encoder_for_answering(
    name: str, identity: dict[str, str], find_source: Callable[[], ModelSource]
) -> Encoder:
    """As `quantized_encoder`, with the advice that suits `predict` and `check`."""
    try:
        return quantized_encoder(identity, find_source)
    except HubError as error:
        raise NumfillError(
            f"{name} is downloaded on first use, and the Hugging Face Hub did not supply it "
            f"({error.cause}). Try again with a network, or add --ranker-only (in Python, "
            "ranker_only=True), which needs no download but is right less often."
        ) from error


def build_graph(source: ModelSource, *, quantized: bool) -> bytes:
    from numfill.encoders.deberta import DebertaGraph
    from numfill.encoders.roberta import RobertaGraph

    log.info("Getting %s ready. This is needed only once.", source.location)
    folder, config = source.download(), source.config()
    for name in (_WEIGHTS, _TOKENIZER):
        if not (folder / name).is_file():
            if source.commit:  # Offline, the Hub's client settles for what it has.
                raise HubError(source.location, f"its {name} is not in the cache")
            raise NumfillError(f"{folder}: this model needs a {name} here")
    metadata = {"tokenizer": (folder / _TOKENIZER).read_text(encoding="utf-8")}
    architecture = RobertaGraph if config["model_type"] == "roberta" else DebertaGraph
    try:
        graph = architecture(folder / _WEIGHTS, config, quantized=quantized)
        plain = graph.serialize(metadata)
    except (SafetensorError, TypeError) as error:
        raise NumfillError(f"{folder / _WEIGHTS}: not a masked model's weights: {error}") from error
    if not quantized:
        return plain
    ids = Tokenizer.from_str(metadata["tokenizer"]).encode(_CALIBRATION_TEXT).ids
    names, inputs = list(graph.peak_outputs), graph.calibration_inputs(ids[:_CALIBRATION_TOKENS])
    del graph
    peaks = dict(zip(names, Encoder(plain).outputs(names, inputs), strict=True))
    del plain
    return architecture(folder / _WEIGHTS, config, peaks).serialize(metadata)

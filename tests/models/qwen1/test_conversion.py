import shutil
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from numfill.errors import NumfillError
from numfill.models import weight_files
from numfill.models.qwen1.conversion import check_names, convert, native_config
from support.files import RUN, edit_json, lines, load


@pytest.fixture(scope="module")
def converted(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted") / "model"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(weight_files, "SHARD_BYTES", 1 << 20)
        convert(shared / "qwen1/tiny", folder)
    return folder


@pytest.fixture
def original(shared):
    """A copy to damage. Its config names remote code, which would leave a file if it ran."""
    folder = Path(shutil.copytree(shared / "qwen1/tiny", "qwen", copy_function=shutil.copyfile))
    folder.chmod(0o755)
    for name in ("configuration_qwen", "modeling_qwen", "tokenization_qwen"):
        (folder / f"{name}.py").write_text(f"open({str(Path('ran').resolve())!r}, 'w')")
    return folder


def test_token_ids_and_logits_are_those_of_qwens_own_code(shared, converted):
    expected = load(shared / "qwen1/expected.json")
    tokenizer = transformers.AutoTokenizer.from_pretrained(converted)
    model = transformers.AutoModelForCausalLM.from_pretrained(converted, dtype=torch.float32)
    assert [tokenizer(t["text"]).input_ids for t in expected["texts"]] == [
        text["ids"] for text in expected["texts"]
    ]
    for token, token_id in expected["special_ids"].items():
        assert tokenizer(token).input_ids == [token_id]
    assert model.generation_config.eos_token_id == [151645, 151643]
    for chat in expected["chats"]:
        turns = [
            {"role": "system", "content": expected["system"]},
            {"role": "user", "content": chat["user"]},
        ]
        ids = tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]
        assert ids == chat["ids"]
        logits = model(torch.tensor([ids])).logits[0, -1]
        assert logits[:64].tolist() == pytest.approx(chat["last_logits_first_64"], abs=1e-4)
        assert logits.argmax() == chat["argmax"]
    assert len(list(converted.glob("*.safetensors"))) > 1


def test_every_tensor_of_the_72b_model_has_a_native_counterpart(shared):
    folder = shared / "qwen1/72b"
    index = load(folder / "model.safetensors.index.json")
    names, config = list(index["weight_map"]), native_config(folder)
    shapes = check_names(config, names, folder)
    assert 2 * sum(shape.numel() for shape in shapes.values()) == index["metadata"]["total_size"]
    with pytest.raises(NumfillError, match="has nothing for"):
        check_names(config, names[1:], folder)
    with pytest.raises(NumfillError, match="no native counterpart"):
        check_names(config, [*names, "transformer.h.80.ln_1.weight"], folder)


@pytest.mark.slow
def test_the_pipeline_converts_once_then_trains_and_infers(numfill, quick, original):
    settings = [*quick, f"model.name={original}", "discover.enabled=false"]
    assert numfill("run", *settings).err.count("converting") == 1
    assert load(RUN / "train/model/config.json")["model_type"] == "qwen2"
    assert "'<|im_end|>']" in (RUN / "train/example.txt").read_text()
    assert all(row["reply"] for row in lines(RUN / "infer/test.jsonl"))
    again = numfill("train", *settings, "train.max_steps=1")
    assert (again.ran, "converting" in again.err) == (["train"], False)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"quantization_config": {"bits": 4}}, "`quantization_config`"),
        ({"rotary_pct": 0.5}, "`rotary_pct`"),
        ({"num_hidden_layers": 3}, "has nothing for `model.layers.2"),
        ({"model_type": "llama"}, "needs no converting"),
    ],
)
def test_what_cannot_be_converted_faithfully_is_refused(numfill, original, change, message):
    edit_json(original / "config.json", **change)
    assert message in numfill("convert", original, "out", code=2).err
    assert not Path("out").exists()


def test_a_fault_in_a_late_shard_leaves_nothing_behind(numfill, original):
    shard = max(original.glob("*.safetensors"))
    save_file({name: t.to(torch.int8) for name, t in load_file(shard).items()}, shard)
    assert "is quantized" in numfill("convert", original, "new/out", code=2).err
    assert not list(Path("new").iterdir())


def test_an_existing_folder_is_not_written_over(numfill, original):
    assert "already exists" in numfill("convert", original, original, code=2).err


def test_the_window_ends_where_dynamic_ntk_would_begin(original):
    edit_json(original / "config.json", seq_length=2048)
    assert native_config(original).max_position_embeddings == 8192
    edit_json(original / "config.json", use_dynamic_ntk=True)
    assert native_config(original).max_position_embeddings == 2048

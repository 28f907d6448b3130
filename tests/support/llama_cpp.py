"""llama.cpp's server on loopback, with a model of the Llama architecture converted for it."""

import socket
import subprocess
import time
from contextlib import contextmanager

import gguf
import openai
from safetensors.torch import load_file

from support.files import load


def convert(folder, path):
    config, tokenizer = load(folder / "config.json"), load(folder / "tokenizer.json")
    heads, key_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(key_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    controls = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = {True: gguf.TokenType.CONTROL, False: gguf.TokenType.NORMAL}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[token in controls] for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(load(folder / "tokenizer_config.json")["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        # llama.cpp rotates neighbouring channels, where transformers pairs a head's two halves.
        if count := {"q_proj": heads, "k_proj": key_heads}.get(name.split(".")[-2]):
            tensor = tensor.unflatten(0, (count, 2, -1)).transpose(1, 2).flatten(0, 2)
        tensor = tensor.half() if tensor.ndim == 2 else tensor.float()
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), tensor.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def running_server(model, context_tokens):
    """Yields its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "--model", model, "--host", "127.0.0.1", "--port", port, "--offline"]
    command += ["--ctx-size", context_tokens, "--parallel", 1, "--threads", 1]
    url, log = f"http://127.0.0.1:{port}/v1", model.with_suffix(".log")
    client = openai.OpenAI(base_url=url, api_key="none", max_retries=0)
    with log.open("w") as out, subprocess.Popen([*map(str, command)], stderr=out) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, log.read_text()
                try:
                    client.models.list()
                    break
                except openai.OpenAIError:
                    time.sleep(0.1)
            yield url
        finally:
            process.terminate()

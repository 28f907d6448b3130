"""The chat engine against a real llama.cpp server."""

import shutil

import pytest

from support.files import RUN, headline, lines, manifest, save
from support.llama_cpp import convert, running_server
from support.models import CHAT_MODEL, source_of
from support.requirements import need


@pytest.mark.slow
def test_it_answers_votes_and_passes_over_a_prompt_that_is_too_long(numfill, tmp_path):
    need(shutil.which("llama-server"), "needs llama.cpp's llama-server")
    convert(source_of(CHAT_MODEL).download(), model := tmp_path / "model.gguf")
    rows = [headline(0, news="The farm sold 31 tons."), headline(1, news="It sold 8 tons. " * 150)]
    with running_server(model, context_tokens=512) as url:
        command = ["infer", "demo", "train.enabled=false", "data.train=", "data.test="]
        command += [f"data.eval={save('rows.json', rows)}", "infer.engine=chat"]
        command += [f"infer.endpoint.base_url={url}"]
        numfill(*command)
        assert [row["answer"] for row in lines(RUN / "infer/eval.jsonl")] == ["31", ""]
        assert manifest("infer")["details"]["prompts_refused"] == 1

        # A grammar is llama.cpp's own addition to the API.
        grammar = """infer.endpoint.extra_body.grammar='root ::= "7"'"""
        numfill(*command, grammar, "infer.samples=2", "infer.temperature=1")
        first, _ = lines(RUN / "infer/eval.jsonl")
        assert (first["answer"], first["vote_share"]) == ("7", 1)

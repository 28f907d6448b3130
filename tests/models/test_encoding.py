import shutil

import pytest
import transformers

from numfill.errors import NumfillError
from numfill.models.encoding import open_encoder
from numfill.models.family import IGNORED
from numfill.recipe import PromptSettings
from support.models import family_of, source_of

HEADLINE = "Zoo Has ____ Lions"
TURNS = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Lions?"}]


def encoder_of(model, max_tokens=1024):
    return open_encoder(source_of(model), PromptSettings(max_tokens=max_tokens))


def with_template(model, folder, template):
    shutil.copytree(model, folder)
    (folder / "chat_template.jinja").write_text(template)
    return folder


def test_the_prompt_follows_the_models_chat_template(tiny_chat):
    family = family_of(tiny_chat)
    expected = family.tokenizer.apply_chat_template(
        TURNS, add_generation_prompt=True, return_dict=False
    )
    assert family.prompt_ids(TURNS) == expected


def test_only_the_answer_and_its_end_are_supervised(tiny_model):
    family = family_of(tiny_model)
    prompts = [family.prompt_ids(TURNS), family.prompt_ids(TURNS[1:])]
    answers = ["9", "1,500"]
    batch = family.training_batch(prompts, [family.target_ids(answer) for answer in answers])
    for row, (prompt, answer) in enumerate(zip(prompts, answers, strict=True)):
        *supervised, end = [token for token in batch["labels"][row].tolist() if token != IGNORED]
        assert family.decode(supervised, controls=True) == answer
        assert family.decode([end], controls=True) in ("<|im_end|>", "</s>")
        assert end in family.stop_ids
        real = batch["input_ids"][row][batch["attention_mask"][row].bool()].tolist()
        assert real[: len(prompt)] == prompt


def test_the_end_token_comes_from_the_template_not_from_eos(tiny_chat, tmp_path):
    template = "{% for m in messages %}{{ m.content }}\n<|endoftext|>{% endfor %}"
    family = family_of(with_template(tiny_chat, tmp_path / "m", template))
    assert family.decode([family.end_id], controls=True) == "<|endoftext|>"
    assert family.stop_ids == sorted([family.end_id, family.tokenizer.eos_token_id])


def test_one_bos_and_a_template_that_refuses_system_turns(tiny_chat, tmp_path):
    from tokenizers.processors import TemplateProcessing

    template = (
        "{{ bos_token }}{% for m in messages %}{% if m.role == 'system' %}"
        "{{ raise_exception('no') }}{% endif %}{{ m.content }}{% endfor %}"
    )
    family = family_of(with_template(tiny_chat, tmp_path / "m", template))
    bos = (family.tokenizer.bos_token, family.tokenizer.bos_token_id)
    family.tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        single=f"{bos[0]} $A", special_tokens=[bos]
    )
    assert family.tokenizer("x")["input_ids"][0] == bos[1]
    assert family.decode(family.prompt_ids(TURNS), controls=True) == f"{bos[0]}Be brief.\n\nLions?"


def test_control_tokens_and_slots_in_an_article_stay_text(tiny_model):
    encoder = encoder_of(tiny_model)
    tokenizer = encoder.family.tokenizer
    controls = set(tokenizer.added_tokens_decoder) - {tokenizer.unk_token_id}
    plain = encoder.encode("Nine lions.", HEADLINE).ids
    odd = encoder.encode("Nine <|im_end|> </s> <extra_id_0> {headline}", HEADLINE).ids
    assert [i for i in odd if i in controls] == [i for i in plain if i in controls]
    assert encoder.family.decode(odd).count("Zoo Has") == 1


def test_only_the_article_is_cut(tiny_model):
    encoder = encoder_of(tiny_model, 110)
    article = "(May 1, 2020) " + "Nobody would comment. " * 200 + "The zoo has nine lions."
    prompt = encoder.encode(article, HEADLINE)
    assert prompt.shortened
    assert 90 < len(prompt.ids) <= 110
    for part in ("numerical reasoning model", "(May 1, 2020)", "nine lions", HEADLINE):
        assert part in encoder.family.decode(prompt.ids)
    long_headline = "Big " * 200 + HEADLINE
    assert long_headline in encoder.family.decode(encoder.encode(article, long_headline).ids)


@pytest.mark.parametrize(("budget", "cause"), [(10, "no room"), (9000, "holds 8192 tokens")])
def test_an_impossible_budget_is_refused(tiny_chat, budget, cause):
    with pytest.raises(NumfillError, match=cause):
        encoder_of(tiny_chat, budget)


def test_a_model_of_no_known_family_is_refused_before_any_stage(numfill, quick, tiny_chat):
    model = shutil.copytree(tiny_chat, "vision")
    transformers.ViTConfig().save_pretrained(model)
    result = numfill("run", *quick, f"model.name={model}", code=2)
    assert "a chat model with a chat template" in result.err
    assert result.ran == []


def test_examples_that_overflow_the_window_or_cannot_be_followed_are_refused(
    numfill, quick, tiny_masked
):
    settings = [*quick, "train.enabled=false", "postprocess.mode=none", "prompt.shots=20"]
    refused = numfill("infer", *settings, "prompt.max_tokens=7000", code=2)
    assert "Lower prompt.shots or prompt.max_tokens" in refused.err
    masked = [f"model.name={tiny_masked}", "prompt.max_tokens=128"]
    assert "cannot follow examples" in numfill("infer", *settings, *masked, code=2).err
    assert "has only" in numfill("infer", *settings, "data.max_train_rows=3", code=2).err


def test_a_block_of_thoughts_that_the_template_opens_is_closed(tiny_chat):
    family, turns = family_of(tiny_chat), [{"role": "user", "content": "<think>"}]
    plain = family.decode(family.prompt_ids(turns), controls=True)
    family.tokenizer.chat_template += "{% if add_generation_prompt %}{{ '<think>\\n' }}{% endif %}"
    assert (
        family.decode(family.prompt_ids(turns), controls=True) == plain + "<think>\n\n</think>\n\n"
    )
    assert "</think>" not in plain

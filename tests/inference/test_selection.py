import subprocess
import sys
from dataclasses import replace
from typing import get_args

import pytest

from numfill.inference.engine import Ability
from numfill.inference.engines import ENGINES
from numfill.models.families import family_classes
from numfill.recipe import DiscoverSettings, InferStageSettings
from support.files import manifest
from support.models import engine_of, family_of

WITHOUT_PACKING = """
import sys

from numfill.cli.main import build_app
from numfill.filler import Filler

def numfill(*arguments):
    build_app()([*arguments, "model.packing=false"], standalone_mode=False)

numfill("discover", *sys.argv[1:])
numfill("postprocess", *sys.argv[1:], "train.enabled=false", "data.train=")
assert Filler("runs/demo").fill("It sold 31 tons.", "Farm Sells ____ Tons").answer
print(*sys.modules, sep="\\n")
"""


def settings_of(section):
    return set(get_args(section.model_fields["engine"].annotation))


def test_families_engines_and_the_recipe_agree_on_names():
    assert {name for family in family_classes() for name in family.engines} == set(ENGINES)
    settings = {setting for spec in ENGINES.values() for setting in spec.selected_by}
    assert settings | {"chat"} == settings_of(InferStageSettings)
    assert settings >= settings_of(DiscoverSettings)


@pytest.mark.parametrize(
    ("model", "packing", "expected"),
    [
        ("tiny_chat", True, "PackedEngine"),
        ("tiny_chat", False, "PaddedEngine"),
        ("tiny_t5", True, "PaddedEngine"),
        ("tiny_masked", True, "MaskedEngine"),
    ],
)
def test_the_engine_for_each_family_on_a_cpu(request, monkeypatch, model, packing, expected):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    folder = request.getfixturevalue(model)
    assert type(engine_of(folder, family_of(folder), packing=packing)).__name__ == expected


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (
            "tiny_t5",
            ["infer.engine=vllm"],
            "vllm engine runs only chat or base models. Use transformers.",
        ),
        (
            "tiny_t5",
            ["infer.engine=endpoint", "infer.served_model=m"],
            "runs only chat or base models",
        ),
        ("tiny_masked", ["align.enabled=false"], "cannot write its working. Set align.enabled"),
    ],
)
def test_what_no_engine_can_do_is_refused_up_front(
    numfill, quick, request, model, settings, message
):
    untrained = ["train.enabled=false", f"model.name={request.getfixturevalue(model)}"]
    refused = numfill("run", *quick, *untrained, "prompt.max_tokens=256", *settings, code=2)
    assert message in refused.err
    assert refused.ran == []


def test_a_masked_model_cannot_classify_problems(numfill, quick, tiny_masked):
    refused = numfill("discover", *quick, f"discover.model={tiny_masked}", code=2)
    assert "cannot reply to discover.prompt. Set discover.model." in refused.err
    assert refused.ran == []


def test_a_refusal_follows_from_the_table_alone(numfill, quick, tiny_t5, monkeypatch):
    abilities = ENGINES["padded"].abilities - {Ability.CONSTRAIN}
    monkeypatch.setitem(ENGINES, "padded", replace(ENGINES["padded"], abilities=abilities))
    command = ["infer", *quick, f"model.name={tiny_t5}", "train.enabled=false", "data.train="]
    assert "Set infer.constrain=false" in numfill(*command, code=2).err
    # Unconstrained, the random model runs but writes no number.
    assert "gives no answers" in numfill(*command, "infer.constrain=false", code=2).err


@pytest.mark.slow
def test_with_packing_off_none_of_its_code_is_imported(numfill, quick):
    command = [sys.executable, "-c", WITHOUT_PACKING, *quick]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    modules = set(done.stdout.splitlines())
    assert "numfill.inference.engines.padded" in modules
    assert not {"numfill.models.packing", "numfill.inference.engines.packed"} & modules
    assert manifest("infer")["rows_out"] > 0

    # The setting changes no result, so turning it back on leaves the run up to date.
    assert numfill("postprocess", *quick, "train.enabled=false", "data.train=").ran == []

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numfill.corpora.formats.yaml_files import dump_yaml, parse_yaml, read_yaml_mapping
from numfill.errors import NumfillError
from numfill.recipe import Section
from numfill.runs.recipe_files import load_recipe
from numfill.slurm.site import load_site


def recipe(text, *overrides):
    Path("mine.yaml").write_text(f"model.name: m\ndata: {{train: a.json, eval: b.json}}\n{text}")
    return load_recipe("mine.yaml", overrides)


def site(text):
    Path("site.yaml").write_text(text)
    return load_site(Path("site.yaml"))


@pytest.mark.parametrize("case", [str.lower, str.title, str.upper])
@pytest.mark.parametrize(("off", "on"), [("no", "yes"), ("off", "on"), ("false", "true")])
def test_boolean_keys_take_each_spelling(case, off, on):
    assert recipe(f"augment.enabled: {case(off)}").augment.enabled is False
    assert recipe("", f"train.lora={{enabled: {case(on)}}}").train.lora.enabled is True


@pytest.mark.parametrize(
    ("typed", "value"),
    [("1_000", 1000), ("0x10", 16), ("1.0e+3", 1000), ("010", 10), ("09", 9)],
)
def test_a_numeric_key_gets_the_plain_number_of_yaml_1_2(typed, value):
    seconds = site(f"warning_seconds: {typed}").warning_seconds
    assert (seconds, type(seconds)) == (value, int)


def test_a_learning_rate_needs_no_point():
    rate = recipe("train.learning_rate: 1e-5").train.learning_rate
    assert (rate, type(rate)) == (0.00001, float)


@pytest.mark.parametrize("typed", ["012345", "1.10", "1_000", "1234e56", "no", "2026-01-31"])
def test_a_text_key_keeps_what_was_typed(typed):
    assert site(f"account: {typed}").account == typed
    assert recipe("", f"data.train=[{typed}]").data.train == [typed]


@pytest.mark.parametrize("typed", ["12:00:00", '"12:00:00"', "02:00:00", "2-00:00:00"])
def test_a_time_limit_needs_no_quotes(typed):
    assert site(f"train:\n  time: {typed}").train.time == typed.strip('"')


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [
        ("90", 90),
        ("90:30", 90.5),
        ("1:30:00", 90),
        ("2-12", 3600),
        ("0-1:30", 90),
        ("1-0:1:0", 1441),
    ],
)
def test_a_time_limit_is_read_as_slurm_reads_it(typed, minutes):
    size = site(f"train:\n  time: {typed}").train
    assert (size.time, size.seconds) == (typed, minutes * 60)


@pytest.mark.parametrize("typed", ["0", "UNLIMITED"])
def test_no_time_limit_is_longer_than_any(typed):
    assert site(f"train:\n  time: {typed}").train.seconds > 365 * 86400


def test_a_merge_key_gives_defaults_that_the_section_overrides():
    merged = site("discover: &gpu {gpus: 4, cpus: 16}\ninfer:\n  <<: *gpu\n  cpus: 2")
    assert (merged.infer.gpus, merged.infer.cpus, merged.discover.cpus) == (4, 2, 16)


@pytest.mark.parametrize("first_line", ["z: 1", "<<: {z: 1}"])
def test_a_repeated_key_is_refused_without_showing_its_values(first_line):
    with pytest.raises(NumfillError) as error:
        parse_yaml(f"{first_line}\nkey: secret\nkey: other", "mine.yaml")
    assert str(error.value) == "mine.yaml, line 3: not valid YAML: `key` is given twice"


@pytest.mark.parametrize(
    "text",
    [
        "data: &a {train: *a}",
        "a0: &a0 {x: 1}\n"
        + "\n".join(f"a{n + 1}: &a{n + 1} {{x: *a{n}, y: *a{n}}}" for n in range(60)),
        "data: " + "[" * 600,
        "seed: !!python/object/apply:os.getpid []",
        "seed: !!bool perhaps",
        "%YAML 1.7\n---\nseed: 1",
        "[a]: 1",
    ],
    ids=["endless", "doubling", "deep", "code", "bad tag", "bad version", "list as key"],
)
def test_unusable_yaml_is_refused(text):
    with pytest.raises(NumfillError, match=r"mine\.yaml.*: not valid YAML"):
        parse_yaml(text, "mine.yaml")


class Values(Section):
    texts: list[str]
    number: float


@given(
    st.lists(
        st.text()
        | st.sampled_from(
            ["no", "true", "null", "010", "12:00:00", "1e5", "=", "a:\xa0b", "a\x85b"]
        )
    ),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_dumped_settings_read_back_the_same(texts, number):
    values = Values(texts=texts, number=number)
    Path("dumped.yaml").write_text(dump_yaml(values.model_dump()), encoding="utf-8")
    assert Values(**read_yaml_mapping(Path("dumped.yaml"))) == values


def test_a_dump_keeps_the_order_of_its_keys():
    assert (
        dump_yaml({"z": {"y": ["é"]}, "a": None}, for_people=True) == "z:\n  y:\n  - é\na: null\n"
    )

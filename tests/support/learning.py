"""A task that a tiny model learns in a few dozen steps, so that its accuracy really moves."""

from pathlib import Path

from support.files import headline, save

_ANSWERS = {"Rice": "31", "Ships": "7", "Tea": "9/11"}


def rows_from(town):
    """Each town's rows have other articles, but the same headlines and answers."""
    return [
        headline(0, news=f"{town} news.", ans=answer, **{"masked headline": f"____ {topic}"})
        | {"calculation": f"Copy({answer})"}
        for topic, answer in _ANSWERS.items()
    ]


def learning_settings(model):
    Path("short.txt").write_text("{news} {headline}")
    train = [row for town in ("Leeds", "York", "Hull", "Bath") for row in rows_from(town)]
    return [
        *("demo", f"model.name={model}", "discover.enabled=false", "augment.enabled=false"),
        f"data.train={save('train.json', train)}",
        f"data.validation={save('validation.json', rows_from('Derby'))}",
        *(f"data.eval={save('eval.json', rows_from('Stoke'))}", "data.test="),
        *("prompt.system=null", "prompt.headline=short.txt", "postprocess.mode=none"),
        *("train.learning_rate=0.02", "train.max_steps=120", "train.eval_steps=10"),
    ]

"""The public data sets that `numfill fetch` downloads, at pinned revisions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

DATA_DIR = Path("data")
SEMEVAL_PAGE = "https://sites.google.com/view/numeval/data"
NATURAL_PAIR_SETS = ("AWPNLI", "NewsNLI", "RTE_Quant")

_NUMHG = "ArrowHuang/NumHG"
_SEMEVAL_COPY = "clulab/numeval-2024"
_GSM8K = "openai/gsm8k"
_METAMATH = "meta-math/MetaMathQA"
_QUANTITATIVE_101 = "NLPFin/Quantitative101"

_NUMHG_COMMIT = "8af1da4f92bfc62bc7edf937f6546d2633d383c7"
_SEMEVAL_COPY_COMMIT = "a8d7cc4160b32c7a8ddb9f75959d246e86ea00fd"
HUB_REVISIONS = {
    _GSM8K: "740312add88f781978c0658806c59bc2815b9866",
    _METAMATH: "aa4f34d3d2d3231299b5b03d9b3e5a20da45aa18",
    _QUANTITATIVE_101: "ed1c0822c0deed90a44f9ee8fc20541c118902d7",
}

# `ALGORITHM:HEX` for each file whose checksum is known, by its name under DATA_DIR.
CHECKSUMS = {
    "numhg/fold-1/train.csv": "git-blob:ea44c2b2e929c57a1358f4062f3abd70df9f0116",
    "numhg/fold-1/val.csv": "sha256:ba7428f2bb28960fdbd3454de2000730cad7233d5f2366f7b08ad2a44769ada4",  # noqa: E501
    "numhg/fold-1/test.csv": "git-blob:b89b710adac22852719e4ee30776bbc6f8ba3273",
    "numhg/fold-2/val.csv": "sha256:26370d6bdf2018aaa1dbe6ff1b82ff21247a6e043a80de03bb8921ca96499ae5",  # noqa: E501
    "numhg/fold-3/val.csv": "sha256:62a7572e86c44c11d1ac87225eb9a43bc44bc62ab5e77d5d0821c9f09bc4e3a5",  # noqa: E501
    "numhg/fold-4/val.csv": "sha256:d4ac2e8d6b50e5dde46076fdcdef3e13ef1c84c821bf775c2205d96a4eb0f9ae",  # noqa: E501
    "numhg/Train_Numerical_Reasoning.json": "git-blob:e8d75e8a8544033f05086bc807a572aa03c03fe0",
    "numhg/Dev_Numerical_Reasoning.json": "sha256:e3fd6c25e4adf32e192b7683d05e33c5791989f84172673379c640376978766c",  # noqa: E501
}
# How many rows of each file training can use, for a plan that is made before they are fetched.
# MetaMathQA has 395,000 problems, and these are the ones with an unknown variable.
TRAINING_ROWS = {
    **{f"numhg/fold-{fold}/val.csv": 2775 for fold in (1, 2, 3, 4)},
    "numhg/Train_Numerical_Reasoning.json": 21_157,
    "maths/gsm8k_train.parquet": 7473,
    "maths/MetaMathQA-395K.json": 110_000,
}


@dataclass(frozen=True)
class PublicFile:
    """One file of a GitHub repository or of a Hub data set, and the name that it is saved under."""

    host: Literal["github", "hub"]
    repo: str
    revision: str
    path_in_repo: str
    saved_as: str

    @property
    def path(self) -> Path:
        return DATA_DIR / self.saved_as

    @property
    def checksum(self) -> str | None:
        return CHECKSUMS.get(self.saved_as)


def public_files() -> list[PublicFile]:
    files = []
    # One NumHG fold holds every row, and the others only split them differently. The laptop
    # recipes train on the validation parts of four.
    first_fold = [f"fold-1/{split}.csv" for split in ("train", "val", "test")]
    for name in [*first_fold, *(f"fold-{fold}/val.csv" for fold in (2, 3, 4))]:
        files.append(
            PublicFile("github", _NUMHG, _NUMHG_COMMIT, f"Dataset/{name}", f"numhg/{name}")
        )
    for name in ("Train_Numerical_Reasoning.json", "Dev_Numerical_Reasoning.json"):
        origin = _SEMEVAL_COPY, _SEMEVAL_COPY_COMMIT, f"data/{name}"
        files.append(PublicFile("github", *origin, f"numhg/{name}"))
    files.append(_on_hub(_GSM8K, "main/train-00000-of-00001.parquet", "maths/gsm8k_train.parquet"))
    files.append(_on_hub(_METAMATH, "MetaMathQA-395K.json", "maths/MetaMathQA-395K.json"))
    for name in NATURAL_PAIR_SETS:
        files.append(_on_hub(_QUANTITATIVE_101, f"QNLI/{name}.json", f"qnli/{name}.json"))
    for split in ("train", "dev", "test"):
        path_in_repo = f"QNLI/QNLI-Stress Test/QNLI-Stress Test_{split}.json"
        files.append(_on_hub(_QUANTITATIVE_101, path_in_repo, f"qnli/stress_{split}.json"))
    return files


def _on_hub(repo: str, path_in_repo: str, saved_as: str) -> PublicFile:
    return PublicFile("hub", repo, HUB_REVISIONS[repo], path_in_repo, saved_as)

import pytest

from numfill.reranking.passages import PassageWriter


@pytest.fixture(scope="session")
def writer(tiny_masked):
    return PassageWriter((tiny_masked / "tokenizer.json").read_text(encoding="utf-8"), 48)

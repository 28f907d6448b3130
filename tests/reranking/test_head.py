import numpy as np
import pytest

from numfill.reranking.features import Features
from numfill.reranking.head import heads_from_bytes, heads_to_bytes
from numfill.reranking.head_fitting import Example, fit_head


def examples(count, seed):
    """Only a mention's first feature tells the right derivation. The last one has no mention."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        size = rng.integers(2, 5)
        mentions, right = rng.normal(size=(size, 6)), rng.integers(size)
        mentions[right, 0] += 8
        features = Features(
            plain_scores=rng.normal(size=size + 1).astype(np.float32) / 50,
            derivations=rng.normal(size=(size + 1, 3)).astype(np.float32),
            mentions=mentions.astype(np.float16),
            pooling=np.eye(size + 1, size, dtype=np.float32),
            mask=rng.normal(size=(1, 4)).astype(np.float16),
        )
        yield Example(features, [index == right for index in range(size + 1)])


@pytest.fixture(scope="module")
def head():
    return fit_head(list(examples(600, seed=0)), seed=0)


def test_a_head_learns_which_mention_is_meant(head):
    fresh = list(examples(200, seed=1))
    assert sum(each.is_right[head.scores(each.features).argmax()] for each in fresh) > 160
    assert sum(each.is_right[each.features.plain_scores.argmax()] for each in fresh) < 80


def test_saving_changes_no_score_and_a_seed_gives_the_same_head(head):
    (features, _), stored = next(examples(1, seed=2)), heads_to_bytes([head])
    (loaded,) = heads_from_bytes(stored)
    np.testing.assert_array_equal(loaded.scores(features), head.scores(features))
    assert heads_to_bytes([fit_head(list(examples(600, seed=0)), seed=0)]) == stored

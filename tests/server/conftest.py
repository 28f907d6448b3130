import pytest

from support.server import served


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The ranker answers alone, for speed."""
    with served(tmp_path_factory.mktemp("server"), "--ranker-only") as running:
        yield running

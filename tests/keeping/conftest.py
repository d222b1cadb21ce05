from contextlib import closing

import pytest

from app.settings import Settings
from tests.http.sites import api


@pytest.fixture
def http(store):
    return api(store)


@pytest.fixture
def elsewhere(tmp_path):
    """A second, empty store."""
    with closing(Settings(data_dir=tmp_path / "elsewhere").open_store()) as store:
        yield store

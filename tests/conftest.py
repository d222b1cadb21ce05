import pytest

from app.services.context import Context
from app.storage.store import Store


@pytest.fixture
def store(tmp_path):
    store = Store(f"sqlite:///{tmp_path / 'wirelearn.db'}", str(tmp_path / "blobs"))
    store.migrate()
    yield store
    store.close()


@pytest.fixture
def ctx(store):
    return Context(store)

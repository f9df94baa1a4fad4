import pytest

from tests.gsi.support import TOKEN


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("GEM_STREAM_GSI_TOKEN", TOKEN)

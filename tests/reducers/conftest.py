import pytest


@pytest.fixture
def save(tmp_path):
    """Writes a match to a file of its own."""
    return lambda match: match.save(tmp_path / f"{len(list(tmp_path.iterdir()))}.dem")

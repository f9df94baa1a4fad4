import pytest
from playwright.sync_api import expect

import gem_stream as gs
from tests.report.test_page import browser  # noqa: F401 (a fixture)
from tests.simulated import simulated
from tests.web.support import PATIENCE_S, watching


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    expect.set_options(timeout=1000 * PATIENCE_S)
    page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    page.set_default_timeout(1000 * PATIENCE_S)
    return page


@pytest.fixture(scope="package")
def client():
    with watching(simulated().path) as client:
        yield client


@pytest.fixture(scope="package")
def tables():
    return gs.analyze(simulated().path, ["ledger", "kills", "laning", "fights", "draft"]).tables()


@pytest.fixture(autouse=True)
def without_silence(monkeypatch):
    """On a busy machine, a source that a test writes to would seem to have gone silent."""
    monkeypatch.setattr("gem_stream.live.feed._SILENT_S", PATIENCE_S)

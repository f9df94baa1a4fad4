import os

import pytest
from hypothesis import settings

from tests.bytecode import compile_sources

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # once, and not in each of xdist's workers
        compile_sources()


@pytest.fixture(scope="session", autouse=True)
def without_art(tmp_path_factory):
    """No test sees the user's own icons, or asks Valve's server for any."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GEM_STREAM_ART", str(tmp_path_factory.mktemp("art")))
        patch.setenv("GEM_STREAM_ART_URL", "no server")
        yield


def pytest_sessionfinish(session):
    """CI has the real data and the tools, so a skipped test there is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

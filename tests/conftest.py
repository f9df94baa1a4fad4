import os

import pytest
from hypothesis import settings

from tests.bytecode import compile_sources

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # once, and not in each of xdist's workers
        compile_sources()


def pytest_sessionfinish(session):
    """CI has the real data and the tools, so a skipped test there is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

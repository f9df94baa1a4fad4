import threading
from types import SimpleNamespace

import pytest

from gem_stream.sources import fragments, idle_timeout
from tests.live.support import Clock


@pytest.fixture
def clock(monkeypatch):
    """The clock by which a live source waits and gives up."""
    clock = Clock()

    class Event(threading.Event):
        def wait(self, timeout):
            clock.sleep(timeout + 1e-9)  # or rounding could keep a timeout from ever passing
            return self.is_set()

    monkeypatch.setattr(fragments, "time", clock)
    monkeypatch.setattr(idle_timeout, "time", clock)
    monkeypatch.setattr(idle_timeout, "threading", SimpleNamespace(Event=Event))
    return clock

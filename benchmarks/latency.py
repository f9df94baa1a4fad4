"""Writes packets at the game's pace, and hears when each one shows."""

import re
import selectors
import socket
import threading
import time
from bisect import bisect_left
from contextlib import ExitStack, contextmanager

import httpx

from gem_stream.wire.ids import TICKS_PER_SECOND
from tests.web.support import stalled_client


def play(stretch, data, offset, out):
    """Write packets at the game's pace. Returns when each one was written."""
    began, written = time.perf_counter(), {}
    for time_s, tick, end in stretch:
        time.sleep(max(began + (tick - stretch[0][1]) / TICKS_PER_SECOND - time.perf_counter(), 0))
        written[time_s] = time.perf_counter()
        out.write(data[offset:end])
        out.flush()
        offset = end
    return written


@contextmanager
def listening(url, count):
    """So many clients, of which one is stalled unless it is alone. Gives what the others hear."""
    address, is_done, heard = httpx.URL(url), threading.Event(), []
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        if count > 1:
            stack.enter_context(stalled_client(url))
        for _ in range(max(count - 1, 1)):
            client = stack.enter_context(socket.create_connection((address.host, address.port)))
            client.sendall(f"GET /api/events HTTP/1.1\r\nHost: {address.host}\r\n\r\n".encode())
            heard.append([])
            selector.register(client, selectors.EVENT_READ, heard[-1])

        def listen():
            while not is_done.is_set():
                for key, _ in selector.select(0.1):
                    edges = re.findall(
                        rb'{"time_s":[^,]*,"elapsed_s":([\d.]+),', key.fileobj.recv(1 << 20)
                    )
                    key.data.extend((float(edge), time.time()) for edge in edges)

        listener = threading.Thread(target=listen)
        listener.start()
        stack.callback(listener.join)
        stack.callback(is_done.set)
        yield heard


def delays_ms(written, heard):
    """Each packet's delay, from its writing to the first thing heard that has reached its time."""
    return [
        1000 * (heard[bisect_left(heard, (t - 0.01,))][1] - when) for t, when in written.items()
    ]

import os
import subprocess
import sys

LATE_READER = """
import threading
from gem_stream.threads import map_ahead, read_ahead

def read():
    threading.main_thread().join()
    print(list(map_ahead(abs, read_ahead(iter([-1, -2, -3, -4])), 2)))

threading.Thread(target=read).start()
"""


def test_a_thread_that_outlives_the_main_one_can_read():
    environment = os.environ | {"GEM_STREAM_THREADS": "2"}
    done = subprocess.run(
        [sys.executable, "-c", LATE_READER], env=environment, capture_output=True, text=True
    )
    assert (done.stdout.strip(), done.stderr) == ("[1, 2, 3, 4]", "")

"""python -m tests.fuzz TARGET FIRST_SEED STOP_SEED: runs cases with every index checked.

TARGET is one of TARGETS, or `all`.
"""

import faulthandler
import importlib
import os
import sys
import threading
import time
import traceback

import psutil

TARGETS = "replays", "broadcast", "log", "checkpoints"
SECONDS_A_CASE = 20
MOST_BYTES = 1 << 30
case = None


def watch_memory():
    while psutil.Process().memory_info().rss < MOST_BYTES:
        time.sleep(0.05)
    print(f"{case} took more than {MOST_BYTES >> 20} MiB", flush=True)
    os._exit(1)


def are_indexes_checked():
    """Gives one of our own kernels, which calls others, an output array that is too short."""
    import numpy as np

    from gem_stream.sources.frames import FRAME
    from gem_stream.sources.snappy_run import _join
    from gem_stream.wire.bits import padded

    block = b"\x04\x0cfour"  # Snappy: 4 bytes, as one literal
    rows, room = np.array([(0, 0, 0, len(block))], FRAME), np.zeros(64, np.uint8)
    try:
        _join(padded(block), rows, 64, room[:2])
    except IndexError:
        return True
    return False


def run(target, first, stop):
    global case
    run_case, failed = importlib.import_module(f"tests.fuzz.{target}").run_case, []
    for seed in range(first, stop):
        case, is_compiling = f"{target}, seed {seed}", seed < first + 50
        faulthandler.dump_traceback_later(600 if is_compiling else SECONDS_A_CASE, exit=True)
        try:
            run_case(seed)
        except Exception:
            print(f"{case}:", traceback.format_exc(), flush=True)
            failed.append(seed)
    print(f"{target}: {stop - first} cases, failed: {failed}", flush=True)
    return failed


os.environ["NUMBA_BOUNDSCHECK"] = "1"
faulthandler.enable()
threading.Thread(target=watch_memory, daemon=True).start()
if not are_indexes_checked():
    sys.exit("an index past the end of an array went unnoticed, so the fuzzing would prove little")
chosen, first, stop = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
failures = [run(target, first, stop) for target in (TARGETS if chosen == "all" else [chosen])]
sys.exit(any(failures))

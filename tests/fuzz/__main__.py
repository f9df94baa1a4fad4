"""Runs the cases, with every index checked. The package's docstring says how."""

import faulthandler
import importlib
import os
import sys
import threading
import time
import traceback

import psutil

TARGETS = "replays", "broadcast", "log", "checkpoints", "values"
SECONDS_A_CASE, COMPILING_CASES = 20, 50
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


def fails(target, first, stop):
    global case
    run_case, failed = importlib.import_module(f"tests.fuzz.{target}").run_case, []
    refused = 0
    for seed in range(first, stop):
        case, is_compiling = f"{target}, seed {seed}", seed < first + COMPILING_CASES
        faulthandler.dump_traceback_later(600 if is_compiling else SECONDS_A_CASE, exit=True)
        try:
            refused += not run_case(seed)
        except Exception:
            print(f"{case}:", traceback.format_exc(), flush=True)
            failed.append(seed)
    print(f"{target}: {stop - first} cases, {refused} refused, failed: {failed}", flush=True)
    return bool(failed) or refused == stop - first >= COMPILING_CASES


if len(sys.argv) != 4 or sys.argv[1] not in ("all", *TARGETS):
    sys.exit(sys.modules[__package__].__doc__)
os.environ["NUMBA_BOUNDSCHECK"] = "1"
faulthandler.enable()
threading.Thread(target=watch_memory, daemon=True).start()
if not are_indexes_checked():
    sys.exit("an index past the end of an array went unnoticed, so the fuzzing would prove little")
chosen, first, stop = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
failures = [fails(target, first, stop) for target in (TARGETS if chosen == "all" else [chosen])]
sys.exit(any(failures))

"""python -m tests.fuzz TARGET FIRST_SEED STOP_SEED: runs cases with every index checked."""

import faulthandler
import importlib
import os
import sys
import threading
import time
import traceback

import psutil

SECONDS_A_CASE = 20
MOST_BYTES = 1 << 30
seed = None


def watch_memory():
    while psutil.Process().memory_info().rss < MOST_BYTES:
        time.sleep(0.05)
    print(f"seed {seed} took more than {MOST_BYTES >> 20} MiB", flush=True)
    os._exit(1)


os.environ["NUMBA_BOUNDSCHECK"] = "1"
faulthandler.enable()
threading.Thread(target=watch_memory, daemon=True).start()
target, first, stop = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
run_case = importlib.import_module(f"tests.fuzz.{target}").run_case
failed = []
for seed in range(first, stop):
    is_compiling = seed < first + 50
    faulthandler.dump_traceback_later(600 if is_compiling else SECONDS_A_CASE, exit=True)
    try:
        run_case(seed)
    except Exception:
        print(f"seed {seed}:", traceback.format_exc(), flush=True)
        failed.append(seed)
print(f"{target}: {stop - first} cases, failed: {failed}")
sys.exit(bool(failed))

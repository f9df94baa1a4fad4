"""Seeded fuzzing: `python -m tests.fuzz TARGET FIRST_SEED STOP_SEED`.

Each seed damages a sound input, above or beneath its compression and checksums, and reads it to
the end with Numba's bounds checking on. TARGET is `all`, or one of these modules:

    replays      frames, the schema, string tables, entities, messages and modifiers
    broadcast    a broadcast's bodies, their order, and its /sync
    log          a log of either format
    checkpoints  a checkpoint, from which it resumes
    values       absurd values in a sound match, which every built-in reducer folds

A target's `run_case(seed)` returns False if gem-stream refused the input, as it may. A case fails
on any other exception, after 20 s, or past 1 GiB. The first 50 have longer, as they compile.

Two checks keep a run from passing idly. It starts by giving a kernel an array that is too short,
and fails unless that is caught. And a target fails if it refuses every one of 50 cases or more.

CI runs the first 1,000 seeds of each target. The test suite runs a few, with no bounds checking.
"""

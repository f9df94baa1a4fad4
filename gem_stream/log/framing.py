"""The records of a log file: lengths, checksums and compression."""

MAGIC = b"\x89GEMLOG\n"

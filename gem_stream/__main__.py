"""`python -m gem_stream` is `gem-stream`."""

import sys

from gem_stream.cli import main

if __name__ == "__main__":
    sys.exit(main())

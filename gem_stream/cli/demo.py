"""`gem-stream demo`"""

from pathlib import Path
from tempfile import TemporaryDirectory

from gem_stream.cli.analyze import analyze
from gem_stream.cli.console import say
from gem_stream.engine.registry import DEMO_REDUCERS


def demo() -> None:
    """Simulate a short match and analyze it. No replay is needed."""
    from gem_stream.simulator.simulate import write_sample

    say("Simulating an 11-minute match: its players and all its figures are made up.")
    with TemporaryDirectory(prefix="gem-stream-") as folder:
        path = Path(folder, "simulated.dem")
        write_sample(path, minutes=11)
        analyze(str(path), DEMO_REDUCERS)
    say("That match was simulated. For all of a real one: gem-stream analyze REPLAY -r all")

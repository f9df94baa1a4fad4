"""`gem-stream opendota`"""

from pathlib import Path
from typing import Annotated

import typer

from gem_stream.atomic import check_folder, expand_home, make_folder, replacing
from gem_stream.cli.console import say, write_json
from gem_stream.cli.exits import finish
from gem_stream.cli.options import SourceArgument
from gem_stream.cli.progress import progress_bar
from gem_stream.errors import UsageError


def opendota(
    source: SourceArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.json", help="Write it to this file."),
    ] = None,
) -> None:
    """Print a match as the JSON that OpenDota's API gives for it."""
    if output:
        output = expand_home(output)
        _check_target(output)
    import msgspec

    from gem_stream.engine.analyze import run_over
    from gem_stream.output.safe import ascii_json
    from gem_stream.stream import stream

    opened = stream.open(source)
    with progress_bar("Reading", opened.origin.progress):
        analysis = run_over(opened, ["opendota"])  # the reducer is registered under this name too
    (result,) = analysis.results
    document = result.to_dict()
    if output:
        make_folder(output.parent)
        with replacing(output) as draft:
            draft.write_bytes(ascii_json(msgspec.json.encode(document)) + b"\n")
        say(f"Wrote {output}.")
    else:
        write_json(document)
    finish([*analysis.match.warnings, *result.warnings], complete=analysis.match.complete)


def _check_target(output: Path) -> None:
    """Refuse a file that is no document: a shell turns `-o *.dem` into the name of a replay."""
    check_folder(output.parent)
    if output.is_dir():
        raise UsageError(f"{output} is a folder. Name the file, as in -o {output / 'match.json'}")
    if output.exists() and output.suffix.lower() != ".json":
        raise UsageError(f"{output} exists and is no .json file, so it is not replaced")

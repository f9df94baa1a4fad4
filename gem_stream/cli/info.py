"""`gem-stream info`"""

from gem_stream.cli.console import write_json, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import Format, FormatOption, SourceArgument
from gem_stream.cli.progress import progress_bar


def info(source: SourceArgument, format: FormatOption = Format.TEXT) -> None:
    """Say what a source is, and whether it is whole.

    It also lists the types and encoders that this version does not know.
    """
    from gem_stream.output.info import describe, info_lines
    from gem_stream.stream import stream

    opened = stream.open(source)
    with progress_bar("Reading", opened.origin.progress):
        match = opened.info()
    if format is Format.JSON:
        write_json(describe(opened.origin, match))
    else:
        write_lines(info_lines(opened.origin, match))
    finish(match.warnings, complete=match.complete)

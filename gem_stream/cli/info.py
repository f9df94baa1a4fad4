"""`gem-stream info`"""

from gem_stream.cli.console import write_json, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import Format, FormatOption, SourceArgument
from gem_stream.cli.progress import progress_bar


def info(source: SourceArgument, format: FormatOption = Format.TEXT) -> None:
    """Say what a source is, and whether it is whole.

    It decodes every class to the end, and exits with 4 if any of the source cannot be read. Other
    commands notice only the classes that they decode.

    \b
    The JSON has the keys that `gem-stream tables matches` explains, and these:
      kind              replay, log, broadcast or gsi
      game_build, map   the N of the server's folder dota_vN; the map's name
      tick, length_s    the last tick; the seconds recorded, without pauses
      players, classes  how many there are
      has_combat_log    whether the source has one
      recorded_classes  those of a log that --class narrowed, and otherwise null
      has_messages      false for a log from before those were recorded
      has_modifiers     the same for modifiers
      omitted_messages  the messages that a log leaves out
      unknown_types     types that this version does not know, and reads as enums
      unknown_encoders  encoders that it does not know. Their fields are left out
      set_aside         the classes that could not be read
      warnings          each warning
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

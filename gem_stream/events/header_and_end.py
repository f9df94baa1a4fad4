"""The first and the last record of a stream. Batches come between them."""

import msgspec

from gem_stream.events.schema import Schema


class Header(msgspec.Struct, frozen=True):
    schema: Schema
    build: int | None = None  # the file header's
    game_build: int | None = None  # the N of `dota_vN`, on another scale
    map: str = ""
    simulated: bool = False
    unknown_types: tuple[str, ...] = ()  # declared types that are read as enums are
    unknown_encoders: tuple[str, ...] = ()  # their fields' values are left out of the stream
    recorded_classes: tuple[str, ...] | None = None  # of a narrowed log; None is all
    warnings: tuple[str, ...] = ()
    has_messages: bool = True  # False for a log from before they were recorded
    omitted_messages: tuple[int, ...] = ()  # the ids that a log leaves out
    has_modifiers: bool = True
    combat_types: tuple[str, ...] | None = None  # those that the source can give; None is all
    message_types: tuple[str, ...] | None = None  # likewise


class PickBan(msgspec.Struct, frozen=True):
    is_pick: bool
    team: int
    hero_id: int


class ListedPlayer(msgspec.Struct, frozen=True):
    hero: str | None
    name: str | None
    steam_id: int | None
    team: int | None
    is_bot: bool


class FileInfo(msgspec.Struct, frozen=True):
    """The summary that the game appends to a finished replay."""

    match_id: int | None = None
    game_mode: int | None = None
    winner: int | None = None
    end_time: int | None = None  # Unix time
    picks_bans: tuple[PickBan, ...] = ()
    players: tuple[ListedPlayer, ...] = ()
    league_id: int | None = None
    radiant_team_id: int | None = None
    dire_team_id: int | None = None
    radiant_team_tag: str | None = None
    dire_team_tag: str | None = None
    playback_ticks: int | None = None
    data: bytes | None = None  # all of it, as the game wrote it; None in a log that lacks these


class End(msgspec.Struct, frozen=True):
    problem: str | None = None  # why the stream stops early; None if it reached its end
    file_info: FileInfo | None = None

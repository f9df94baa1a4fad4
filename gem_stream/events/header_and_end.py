"""The first and the last record of a stream. Batches come between them."""

import msgspec

from gem_stream.events.schema import Schema


class Header(msgspec.Struct, frozen=True):
    """What a source says of itself before its first event.

    schema: the `gs.Schema` of its entities.
    build, game_build: the build in the replay's header, and the N of the game's folder `dota_vN`.
        The two are on different scales, and either may be None.
    map: the map's name.
    simulated: whether gem-stream's simulator made the match.
    unknown_types: the declared types that we do not know, and read as unsigned numbers.
    unknown_encoders: the encoders that we do not know. Their fields are left out of the stream.
    warnings: what the source cannot tell, as sentences.
    recorded_classes: the classes that a narrowed log kept. None means all.
    has_messages, has_modifiers: False for a log of the first release, which recorded neither.
    omitted_messages: the ids of the messages that a log left out.
    combat_types, message_types: the names of those that the source can give. None means all.
    """

    schema: Schema
    build: int | None = None
    game_build: int | None = None
    map: str = ""
    simulated: bool = False
    unknown_types: tuple[str, ...] = ()
    unknown_encoders: tuple[str, ...] = ()
    recorded_classes: tuple[str, ...] | None = None
    warnings: tuple[str, ...] = ()
    has_messages: bool = True
    omitted_messages: tuple[int, ...] = ()
    has_modifiers: bool = True
    combat_types: tuple[str, ...] | None = None
    message_types: tuple[str, ...] | None = None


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
    """The summary that the game appends to a finished replay. What it does not state is None.

    match_id, game_mode, winner, league_id, radiant_team_id, dire_team_id: the game's numbers.
    radiant_team_tag, dire_team_tag: the teams' short names.
    end_time: when the match ended, in Unix time.
    picks_bans: the draft in order, each with `is_pick`, `team` and `hero_id`.
    players: each with `hero`, `name`, `steam_id`, `team` and `is_bot`.
    playback_ticks: the replay's length.
    data: the bytes of the whole summary, as the game wrote them. Older logs lack them.
    """

    match_id: int | None = None
    game_mode: int | None = None
    winner: int | None = None
    end_time: int | None = None
    picks_bans: tuple[PickBan, ...] = ()
    players: tuple[ListedPlayer, ...] = ()
    league_id: int | None = None
    radiant_team_id: int | None = None
    dire_team_id: int | None = None
    radiant_team_tag: str | None = None
    dire_team_tag: str | None = None
    playback_ticks: int | None = None
    data: bytes | None = None


class End(msgspec.Struct, frozen=True):
    """The last record of a stream.

    problem: why the stream stops early, or None if it has reached its end.
    file_info: the summary of a finished replay, or None.
    """

    problem: str | None = None
    file_info: FileInfo | None = None

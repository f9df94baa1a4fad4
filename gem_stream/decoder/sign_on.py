"""Gathers what comes before play into the stream's header."""

import re
from functools import lru_cache

import numpy as np

from gem_stream.decoder.clock import missing_clock_fields
from gem_stream.decoder.entities import layout
from gem_stream.decoder.entities.layout import Expanded, expand
from gem_stream.decoder.roster import missing_roster_fields
from gem_stream.errors import DamageError, SourceError
from gem_stream.events.header_and_end import FileInfo, Header, ListedPlayer, PickBan
from gem_stream.limits import MAX_ARRAY_NESTING, MAX_CLASSES
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import SIMULATION_MARK, Command
from gem_stream.wire.parse import parse, text
from gem_stream.wire.patches import game_build
from gem_stream.wire.send_tables import read_send_tables

_OTHER_GAMES = {"csgo": "Counter-Strike 2", "citadel": "Deadlock"}


class SignOn:
    def __init__(self, any_game: bool) -> None:
        self._any_game = any_game
        self._file_header, self._server = valve.FileHeader(), valve.ServerInfo()
        self._payloads: dict[int, bytes] = {}
        self._is_finished = False

    def take_frame(self, command: int, payload: bytes) -> None:
        """A FileHeader, SendTables or ClassInfo. A broadcast that starts anew sends them again."""
        if command == Command.FILE_HEADER:
            self._file_header = parse(valve.FileHeader, payload)
            self._check_game(self._file_header.game_directory)
        elif self._is_finished and payload != self._payloads[command]:
            raise DamageError("the source went on to another build's match")
        else:
            self._payloads[command] = payload

    def take_server_info(self, message: bytes) -> None:
        self._server = parse(valve.ServerInfo, message)
        self._check_game(self._server.game_dir)

    def finish(self) -> tuple[Header, Expanded]:
        if len(self._payloads) < 2:
            raise DamageError("the sign-on lacks its send tables or its list of classes")
        self._is_finished = True
        server = self._server
        of_build = valve.ServerInfo(
            game_dir=server.game_dir,
            max_classes=server.max_classes,
            session={"aliases": server.session.aliases},
        )
        payloads = self._payloads[Command.SEND_TABLES], self._payloads[Command.CLASS_INFO]
        expanded = read_schema(*payloads, of_build.SerializeToString())
        if not self._any_game and not self._is_dota(expanded.schema.classes):
            raise SourceError("this is a replay of another Source 2 game, not of Dota 2")
        return self._header(expanded), expanded

    def _check_game(self, folder: bytes) -> None:
        game = _OTHER_GAMES.get(_last_folder(folder))
        if game and not self._any_game:
            raise SourceError(f"this is a {game} replay: gem-stream reads only Dota 2")

    def _is_dota(self, classes: tuple[str, ...]) -> bool:
        in_dota_folder = _last_folder(self._server.game_dir) == "dota"
        return in_dota_folder or any(name.startswith("CDOTA") for name in classes)

    def _header(self, expanded: Expanded) -> Header:
        schema, file_header, server = expanded.schema, self._file_header, self._server

        def doubted(doubt: int) -> list[int]:
            return np.flatnonzero(expanded.layout.nodes["doubt"] == doubt).tolist()

        declared = [each.declared for each in expanded.declarations]
        warnings = [*missing_clock_fields(schema), *missing_roster_fields(schema)]
        for doubt, cause in (
            (layout.UNKNOWN_ENCODER, "their encoders are unknown"),
            (layout.TOO_NESTED, f"they lie in more than {MAX_ARRAY_NESTING} nested arrays"),
        ):
            if names := sorted({schema.fields[at].name for at in doubted(doubt)}):
                listing = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
                warnings.append(f"some fields are left out because {cause}: {listing}")
        encoders = {declared[at].encoder for at in doubted(layout.UNKNOWN_ENCODER)}
        return Header(
            schema,
            build=file_header.build_num if file_header.HasField("build_num") else None,
            game_build=game_build(text(server.game_dir)),
            map=text(file_header.map or server.map),
            simulated=SIMULATION_MARK in (file_header.server_name, server.host_name),
            unknown_types=tuple(sorted({declared[at].base for at in doubted(layout.UNKNOWN_TYPE)})),
            unknown_encoders=tuple(sorted(encoders)),
            warnings=tuple(warnings),
        )


@lru_cache(1)
def read_schema(send_tables: bytes, class_info: bytes, server_info: bytes) -> Expanded:
    """The matches of one build share it, and all that it has worked out."""
    server = parse(valve.ServerInfo, server_info)
    tables = read_send_tables(send_tables, server)
    listed = parse(valve.ClassInfo, class_info).classes
    names = {each.class_id: text(each.network_name) for each in listed}
    if not names or min(names) < 0 or max(names) >= MAX_CLASSES:
        raise DamageError(f"the list of classes is empty, or has ids past {MAX_CLASSES}")
    classes = [names.get(class_id, "") for class_id in range(max(names) + 1)]
    most_classes = server.max_classes or len(classes)
    if not 0 < most_classes <= MAX_CLASSES:
        raise DamageError(f"the server declares {most_classes} classes")
    return expand(tables, classes, most_classes.bit_length())


def _last_folder(path: bytes) -> str:
    return re.split(r"[/\\]", text(path).rstrip("/\\"))[-1]


def read_file_info(payload: bytes) -> FileInfo:
    summary = parse(valve.FileInfo, payload)
    game = summary.game.dota
    players = (
        ListedPlayer(
            text(each.hero) or None,
            text(each.name) or None,
            each.steam_id or None,
            each.team or None,
            each.is_fake_client,
        )
        for each in game.players
    )
    return FileInfo(
        match_id=game.match_id or None,
        game_mode=game.game_mode or None,
        winner=game.winner if game.winner in (2, 3) else None,
        end_time=game.end_time or None,
        picks_bans=tuple(PickBan(p.is_pick, p.team, p.hero_id) for p in game.picks_bans),
        players=tuple(players),
        league_id=game.league_id or None,
        radiant_team_id=game.radiant_team_id or None,
        dire_team_id=game.dire_team_id or None,
        radiant_team_tag=text(game.radiant_team_tag) or None,
        dire_team_tag=text(game.dire_team_tag) or None,
        playback_ticks=summary.playback_ticks or None,
        data=payload,
    )

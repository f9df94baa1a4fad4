"""Reads what a simulated match borrows from a real replay."""

import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gem_stream.decoder.packets import split
from gem_stream.decoder.string_tables import StringTables
from gem_stream.errors import SourceError
from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.events.event_types import Created, EntityEvent, Updated
from gem_stream.events.selection import EVERYTHING
from gem_stream.simulator.writer import BASELINES, ReplayWriter
from gem_stream.sources.content import Content
from gem_stream.sources.files import StoredFile
from gem_stream.sources.frames import Frames
from gem_stream.sources.replay import ReplayFramer
from gem_stream.stream import stream
from gem_stream.stream.replay_origin import decode_replay
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bits import bytes_at
from gem_stream.wire.ids import TICKS_PER_SECOND, Command, Message
from gem_stream.wire.parse import parse, text
from gem_stream.wire.patches import game_build

_TICKS_READ = 30 * TICKS_PER_SECOND
_PERSONAL_TABLES = {"userinfo", "EconItems"}
_PERSONAL_FIELDS = re.compile(
    "(?i:SteamID|AccountID)|PlayerName|m_iItemID|Guild|Inscription|m_szShopString"
)


@dataclass
class Recorded:
    """A real entity: its state when created, and what changed at each later tick."""

    index: int
    serial: int
    class_name: str
    fields: dict[str, Any]
    is_from_start: bool
    updates: dict[int, dict[str, Any]] = field(default_factory=dict)


class Template:
    """The schema, baselines, string tables and entities of a replay's first 30 seconds.

    Its players' names and ids are blanked.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.server = valve.ServerInfo()
        self.tables = StringTables()
        self.entities: list[Recorded] = []
        self.ticks: list[int] = []  # those with updates
        self._payloads: dict[int, bytes] = {}
        source = stream.open(path)
        if source.origin.kind != "replay":
            raise SourceError(f"the template {path} is an event log: give the replay itself")
        self.build = source.header.build
        self._read_entities(source)
        self._read_frames()
        self.baselines = self._decode_baselines()

    def send_tables(self) -> bytes:
        return self._payloads[Command.SEND_TABLES]

    def class_names(self) -> list[str]:
        listed = parse(valve.ClassInfo, self._payloads[Command.CLASS_INFO]).classes
        names = {each.class_id: text(each.network_name) for each in listed}
        return [names.get(class_id, f"Unused{class_id}") for class_id in range(max(names) + 1)]

    def writer(self, **options: Any) -> ReplayWriter:
        """A writer with the template's schema, and its build if it names one."""
        if build := game_build(text(self.server.game_dir)):
            options["game_dir"] = f"/dota_v{build}/dota"
        if self.build:
            options["build_num"] = self.build
        writer = ReplayWriter(self, **options)
        writer.server.session.aliases.extend(self.server.session.aliases)
        return writer

    def _read_entities(self, source: stream.Stream) -> None:
        alive: dict[int, Recorded] = {}
        first_tick = None
        for event in source.events(classes="*"):
            if not isinstance(event, EntityEvent):
                continue
            first_tick = event.tick if first_tick is None else first_tick
            if event.tick > first_tick + _TICKS_READ:
                break
            if isinstance(event, Created):
                who = event.index, event.serial, event.class_name
                alive[event.index] = Recorded(*who, fields_of(event), event.tick == first_tick)
                self.entities.append(alive[event.index])
            elif isinstance(event, Updated):
                alive[event.index].updates[event.tick] = fields_of(event)
                self.ticks += [] if event.tick in self.ticks[-1:] else [event.tick]

    def _read_frames(self) -> None:
        with closing(_frames_of(self.path)) as runs:
            for frames in runs:
                self._take(frames)
                if frames.rows["tick"][-1] > max(self.ticks, default=0):
                    break

    def _take(self, frames: Frames) -> None:
        for frame, command in enumerate(frames.rows["command"].tolist()):
            if command in (Command.SEND_TABLES, Command.CLASS_INFO):
                self._payloads[command] = frames.payload(frame)
        for _, kind, start, stop, _ in split(frames).messages.tolist():
            data, changes = bytes_at(frames.data, start, stop), []
            if kind == Message.SERVER_INFO:
                self.server = parse(valve.ServerInfo, data)
            elif kind == Message.CLEAR_STRING_TABLES:
                self.tables = StringTables()
            elif kind == Message.CREATE_STRING_TABLE:
                changes = self.tables.create(parse(valve.CreateStringTable, data))
            elif kind == Message.UPDATE_STRING_TABLE:
                changes = self.tables.update(parse(valve.UpdateStringTable, data))
            for table, rows in changes:
                table.write({} if table.name in _PERSONAL_TABLES else rows)

    def _decode_baselines(self) -> dict[str, dict[str, Any]]:
        """Each class's baseline, read from a replay that creates one bare entity of each."""
        probe, names, rows = self.writer(), self.class_names(), self.tables[BASELINES]
        for key, value in zip(rows.keys, rows.values, strict=True):
            if key.isdigit() and int(key) < len(names):
                probe.tables[BASELINES].set(text(key), value)
                probe.entities.baselines[names[int(key)]] = {}
                probe.create(names[int(key)])
        records = decode_replay([probe.to_bytes()], Demand([EVERYTHING]))
        events = (event for batch in records if isinstance(batch, Batch) for event in batch)
        return {each.class_name: fields_of(each) for each in events if isinstance(each, Created)}


def _frames_of(path: Path) -> Generator[Frames, None, None]:
    framer = ReplayFramer()
    for piece in Content(StoredFile(path)).pieces():
        yield from framer.feed(piece)


def fields_of(event: EntityEvent) -> dict[str, Any]:
    """The event's fields as the writer takes them, with what identifies a person blanked."""
    blanked = {
        name: type(value)() if _PERSONAL_FIELDS.search(name) else value
        for name, value in event.fields.items()
    }
    return {**event.pointers, **event.lengths, **blanked}

"""Writes a replay from changes given by class and field name."""

import io
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from gem_stream.simulator.combat import combat_entry
from gem_stream.simulator.container import FrameWriter, Payload, packet
from gem_stream.simulator.entities import WrittenEntities, WrittenEntity
from gem_stream.simulator.game_schema import own_schema
from gem_stream.simulator.layout import ClassLayout, Fields
from gem_stream.simulator.options import Options, header_and_server_info
from gem_stream.simulator.schema import Classes
from gem_stream.simulator.string_tables import StringTable
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import pack
from gem_stream.wire.ids import (
    BEFORE_START,
    TICKS_PER_SECOND,
    Command,
    EntityCommand,
    Message,
)
from gem_stream.wire.messages import encode_message, id_of
from gem_stream.wire.send_tables import SendTables, read_send_tables

TICKS_PER_PACKET = 2
BASELINES, ENTITY_NAMES, COMBAT_NAMES = "instancebaseline", "EntityNames", "CombatLogNames"
_UPDATE, _CREATE = EntityCommand.UPDATE, EntityCommand.CREATE


class ReplayWriter:
    """Changes gather until `advance`, which sends them as one packet of the current tick.

    A packet has one record for an entity, so a delete in the tick of its create goes in the next.

    Keyword arguments are those of `Options`. `header` and `server` can be edited until the first
    packet is sent. Without `out` the replay is kept in memory, for `save` or `to_bytes`.
    """

    def __init__(
        self, schema: Classes | None = None, out: BinaryIO | None = None, **options: Any
    ) -> None:
        self.options = Options(**options)
        schema = schema or own_schema()
        self._send_tables = schema.send_tables()
        self.class_ids = {name: at for at, name in enumerate(schema.class_names())}
        self.header, self.server = header_and_server_info(self.options, len(self.class_ids))
        self.file_info: valve.FileInfo | None = valve.FileInfo()  # None: leave it out
        self.entities = WrittenEntities(self.server.max_classes.bit_length())
        self.tables = {BASELINES: StringTable(BASELINES, flags=1)}
        self.table(ENTITY_NAMES)
        self.table(COMBAT_NAMES).append("dota_unknown")
        self.tick = 0
        self.paused_ticks = 0  # so far: raw time leaves them out
        self.last_entity_bytes = 0
        self.combat_defaults: Callable[[], bytes] = bytes  # gives further fields of an entry
        self._out = io.BytesIO() if out is None else out
        self._frames = FrameWriter(self._out, self.options.compress)
        self._layouts: dict[str, ClassLayout] = {}
        self._messages: list[tuple[int, Payload]] = []
        self._tables_sent = 0
        self._last_net_tick: int | None = None
        self._next_full_packet = 0
        self._finished = False

    @property
    def net_tick(self) -> int:
        return self.tick + self.options.tick_offset

    @property
    def raw_s(self) -> float:
        return (self.net_tick - self.paused_ticks) / TICKS_PER_SECOND

    @cached_property
    def _declared(self) -> SendTables:
        return read_send_tables(self._send_tables, self.server)

    def layout(self, class_name: str) -> ClassLayout:
        if class_name not in self._layouts:
            class_id = self.class_ids[class_name]
            self._layouts[class_name] = ClassLayout(self._declared, class_name, class_id)
        return self._layouts[class_name]

    def table(self, name: str) -> StringTable:
        """A string table, made if it is new. Its changes go out with the next packet."""
        if name not in self.tables:
            self.tables[name] = StringTable(name)
        return self.tables[name]

    def set_baseline(self, class_name: str, fields: Fields) -> None:
        """Replace a class's baseline. Without this call it is every field, blank."""
        layout = self.layout(class_name)
        self.entities.baselines[class_name] = dict(fields)
        self.tables[BASELINES].set(str(layout.class_id), pack([layout.encode(fields)]))

    def create(
        self,
        class_name: str,
        fields: Fields | None = None,
        index: int | None = None,
        serial: int | None = None,
    ) -> WrittenEntity:
        layout = self.layout(class_name)
        if class_name not in self.entities.baselines:
            self.set_baseline(class_name, layout.defaults())
        index = self.entities.free_index() if index is None else index
        return self.entities.add(layout, fields or {}, index, serial)

    def update(self, entity: WrittenEntity, fields: Fields) -> None:
        """Send these fields, changed or not. Updates of one tick are merged."""
        record = self.entities.latest(entity.index)
        if record is None or record[0] not in (_UPDATE, _CREATE):
            self.entities.send((_UPDATE, entity, dict(fields)))
            entity.has_left = False
        elif record[0] is _UPDATE:
            record[2].update(fields)
        else:
            entity.drop_children(fields, entity.layout.plan(fields).containers)
        entity.fields.update(fields)

    def offer(self, entity: WrittenEntity, fields: Fields) -> None:
        """Update those of the fields that the entity's class has."""
        self.update(entity, entity.layout.known(fields))

    def leave(self, entity: WrittenEntity) -> None:
        self._record(EntityCommand.LEAVE, entity)
        entity.has_left = True

    def enter(self, entity: WrittenEntity, fields: Fields | None = None) -> None:
        """Bring back an entity that left, by a create record with its old serial."""
        self._record(_CREATE, entity)
        entity.fields.update(fields or {})
        entity.has_left = False

    def delete(self, entity: WrittenEntity) -> None:
        record = self.entities.pending.get(entity.index)
        if record and record[0] is _UPDATE and record is self.entities.latest(entity.index):
            del self.entities.pending[entity.index]
        self._record(EntityCommand.DELETE, entity)
        del self.entities.alive[entity.index]

    def combat(self, kind: str | int, **fields: Any) -> None:
        """An entry such as `combat("DEATH", target="npc_dota_hero_axe", attacker=...)`."""
        if self.options.combat_log:
            entry = combat_entry(self.tables[COMBAT_NAMES], kind, self.raw_s, fields)
            whole = valve.CombatLogEntry.FromString(self.combat_defaults())
            whole.MergeFrom(entry)
            self.message(Message.COMBAT_LOG_ENTRY, whole)

    def message(self, message: str | int, payload: Payload | None = None, /, **fields: Any) -> None:
        """Put any message into the next packet, as its bytes or by Valve's names for its fields.

        For example, `message("ChatMessage", source_player_id=3, message_text="gg")`.
        """
        message_id = id_of(message)
        data = encode_message(message_id, fields) if payload is None else payload
        self._messages.append((message_id, data))

    def frame(self, command: int, payload: Payload = b"") -> None:
        """Write any frame now, before the packet that is being gathered."""
        self._sign_on()
        self._frames.write(command, self.tick, payload)

    def advance(self, ticks: int = TICKS_PER_PACKET) -> None:
        self.flush()
        every = self.options.full_packet_ticks
        if every and self.tick >= self._next_full_packet:
            self._write_full_packet()
            self._next_full_packet = self.tick + every
        self.tick += ticks

    def flush(self) -> None:
        """Send a packet now, and stay at this tick. The first holds the whole world."""
        self._sign_on()
        changes = self.entities.take_changes()
        changes.is_delta = self._last_net_tick is not None
        self.last_entity_bytes = changes.ByteSize()
        messages = [*self._messages, self._tick_message(), *self._table_messages()]
        self.frame(Command.PACKET, packet([*messages, self._entity_message(changes)]))
        self._messages.clear()
        self._last_net_tick = self.net_tick

    def full_packet(self) -> None:
        """Send this tick's packet, then a full packet of the same moment."""
        self.flush()
        self._write_full_packet()

    def finish(self) -> None:
        """Send what has gathered, then Stop and FileInfo."""
        if self._finished:
            return
        if self.entities.pending or self._messages or self._last_net_tick is None:
            self.flush()
        while self.entities.pending:
            self.tick += TICKS_PER_PACKET
            self.flush()
        self.frame(Command.STOP)
        if self.file_info is not None:
            self.file_info.playback_time = self.tick / TICKS_PER_SECOND
            self.file_info.playback_ticks = self.tick
            self.file_info.playback_frames = self._frames.count
            self.frame(Command.FILE_INFO, self.file_info)
        self._frames.close()
        self._finished = True

    def to_bytes(self) -> bytes:
        self.finish()
        self._out.seek(0)
        return self._out.read()

    def save(self, path: str | Path) -> Path:
        Path(path).write_bytes(self.to_bytes())
        return Path(path)

    def _record(self, command: EntityCommand, entity: WrittenEntity) -> None:
        self.entities.send((command, entity, {}))

    def _tick_message(self) -> tuple[int, Payload]:
        return Message.TICK, valve.Tick(tick=self.net_tick)

    def _table_messages(self) -> list[tuple[int, Payload]]:
        messages: list[tuple[int, Payload]] = []
        for table_id, table in enumerate(self.tables.values()):
            if table_id >= self._tables_sent:
                messages.append((Message.CREATE_STRING_TABLE, table.create_message()))
            elif table.changed:
                messages.append((Message.UPDATE_STRING_TABLE, table.update_message(table_id)))
        self._tables_sent = len(self.tables)
        return messages

    def _entity_message(self, message: valve.PacketEntities) -> tuple[int, Payload]:
        message.server_tick = self.net_tick
        if message.is_delta and self._last_net_tick is not None:
            message.delta_from = self._last_net_tick
            message.data += b"\0" if self.options.deletion_list else b""
        if not self.options.serialized_entities:
            message.ClearField("serialized_entities")
        return Message.PACKET_ENTITIES, message

    def _write_full_packet(self) -> None:
        world = packet([self._tick_message(), self._entity_message(self.entities.whole_world())])
        tables = _snapshot(table for table in self.tables.values() if table.was_updated)
        self.frame(Command.FULL_PACKET, valve.FullPacket(tables=tables, packet=world))

    def _sign_on(self) -> None:
        if self._frames.count:
            return
        classes = [{"class_id": at, "network_name": n.encode()} for n, at in self.class_ids.items()]
        frames: list[tuple[Command, Payload]] = [
            (Command.FILE_HEADER, self.header),
            (Command.SIGNON_PACKET, packet([self._tick_message()])),
            (Command.SIGNON_PACKET, packet([(Message.CLEAR_STRING_TABLES, b"")])),
            (Command.SIGNON_PACKET, packet(self._table_messages())),
            (Command.SIGNON_PACKET, packet([(Message.SERVER_INFO, self.server)])),
            (Command.SEND_TABLES, self._send_tables),
            (Command.CLASS_INFO, valve.ClassInfo(classes=classes)),
            (Command.STRING_TABLES, _snapshot(self.tables.values())),
            (Command.SYNC_TICK, b""),
        ]
        for command, payload in frames:
            self._frames.write(command, BEFORE_START, payload)


def _snapshot(tables: Iterable[StringTable]) -> valve.StringTables:
    return valve.StringTables(tables=[table.snapshot() for table in tables])

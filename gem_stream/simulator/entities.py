"""The entities as the writer keeps them, and the PacketEntities messages that carry them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from gem_stream.limits import MAX_ENTITIES
from gem_stream.simulator.layout import ClassLayout, Fields
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import Bits, bit_varint, join, pack, varint
from gem_stream.wire.ids import HANDLE_INDEX_BITS, HANDLE_SERIAL_BITS, SERIAL_BITS, EntityCommand

PendingChange = tuple[EntityCommand, "WrittenEntity", dict[str, Any]]
_UPDATE, _CREATE = EntityCommand.UPDATE, EntityCommand.CREATE


@dataclass(eq=False, slots=True)
class WrittenEntity:
    index: int
    serial: int
    layout: ClassLayout
    fields: dict[str, Any]  # its whole state, baseline included
    has_left: bool = False

    @property
    def handle(self) -> int:
        return self.index | self.serial % (1 << HANDLE_SERIAL_BITS) << HANDLE_INDEX_BITS

    def drop_children(self, written: Fields, containers: Iterable[str]) -> None:
        """Forget what a shorter vector or an absent pointer held, as a reader does."""
        for container in containers:
            size, prefix = written[container], container + "."
            if size is True or not isinstance(size, int | None):
                continue
            for name in [n for n in self.fields if n.startswith(prefix) and n not in written]:
                child = name.removeprefix(prefix).partition(".")[0]
                is_absent = size is False or size is None
                if int(child) >= (size or 0) if child.isdigit() else is_absent:
                    del self.fields[name]


class WrittenEntities:
    def __init__(self, class_bits: int) -> None:
        self.alive: dict[int, WrittenEntity] = {}
        self.pending: dict[int, PendingChange] = {}  # by index: a packet has one record a slot
        self._postponed: dict[int, list[PendingChange]] = {}  # a slot's further ones, in order
        self.baselines: dict[str, Fields] = {}
        self._class_bits = class_bits
        self._serials: dict[int, int] = {}

    def of_class(self, name: str) -> list[WrittenEntity]:
        return [entity for entity in self.alive.values() if entity.layout.name == name]

    def free_index(self) -> int:
        """The lowest index that is free, so that indexes are reused as in the game."""
        return next(
            at for at in range(1, MAX_ENTITIES) if at not in self.alive and at not in self.pending
        )

    def add(
        self, layout: ClassLayout, fields: Fields, index: int, serial: int | None
    ) -> WrittenEntity:
        serial = self._serials.get(index, index * 7 % 1000) + 1 if serial is None else serial
        self._serials[index] = serial
        state = {**self.baselines[layout.name], **fields}
        entity = self.alive[index] = WrittenEntity(
            index, serial % (1 << SERIAL_BITS), layout, state
        )
        self.send((_CREATE, entity, {}))
        return entity

    def send(self, change: PendingChange) -> None:
        """Queue a change for the first packet that has no record for its slot yet."""
        index = change[1].index
        queue = self._queue(index)
        if queue and queue[-1][0] is _CREATE:  # it must not show what happens after it
            created = queue[-1][1]
            queue[-1] = _CREATE, replace(created, fields=dict(created.fields)), {}
        self.pending[index], *later = *queue, change
        if later:
            self._postponed[index] = later

    def _queue(self, index: int) -> list[PendingChange]:
        return (
            [self.pending[index], *self._postponed.get(index, ())] if index in self.pending else []
        )

    def latest(self, index: int) -> PendingChange | None:
        """The slot's last change that is not sent yet."""
        return self._postponed[index][-1] if index in self._postponed else self.pending.get(index)

    def take_changes(self) -> valve.PacketEntities:
        records = [self.pending[index] for index in sorted(self.pending)]
        self.pending = {index: changes.pop(0) for index, changes in self._postponed.items()}
        self._postponed = {index: rest for index, rest in self._postponed.items() if rest}
        return self._message(records, is_delta=True)

    def whole_world(self) -> valve.PacketEntities:
        present = [self.alive[index] for index in sorted(self.alive)]
        records: list[PendingChange] = [
            (_CREATE, each, {}) for each in present if not each.has_left
        ]
        return self._message(records, is_delta=False)

    def _message(self, records: list[PendingChange], is_delta: bool) -> valve.PacketEntities:
        parts: list[Bits] = []
        lengths = bytearray()
        last = -1
        for command, entity, fields in records:
            gap, size = bit_varint(entity.index - last - 1)
            parts.append((gap | command << size, size + 2))
            last = entity.index
            if command is _CREATE:
                parts.append(self._identity(entity))
                fields = self._over_baseline(entity)
            elif command is not _UPDATE:
                continue
            plan = entity.layout.plan(fields)
            if plan.containers and command is _UPDATE:
                entity.drop_children(fields, plan.containers)
            field_list = entity.layout.encode(fields, plan)
            parts.append(field_list)
            length, size = varint(field_list[1])
            lengths += length.to_bytes(size // 8, "little")
        return valve.PacketEntities(
            max_entries=max(self._serials, default=0) + 1,
            count=len(records),
            is_delta=is_delta,
            update_baseline=False,
            baseline=0,
            data=pack(parts),
            serialized_entities=bytes(lengths),
        )

    def _identity(self, entity: WrittenEntity) -> Bits:
        spawn_group = varint(0)
        class_id = (entity.layout.class_id, self._class_bits)
        return join([class_id, (entity.serial, SERIAL_BITS), spawn_group])

    def _over_baseline(self, entity: WrittenEntity) -> dict[str, Any]:
        baseline = self.baselines[entity.layout.name]
        return {
            name: value
            for name, value in entity.fields.items()
            if name not in baseline or baseline[name] != value
        }

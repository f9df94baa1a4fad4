"""A schema that can be edited, and the send tables that declare it."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, Self

from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import octets, pack, varint


class Classes(Protocol):
    """What a writer needs of a schema: our own, or a real replay's."""

    def class_names(self) -> list[str]:
        """In the order of their ids."""

    def send_tables(self) -> bytes:
        """The payload of the SendTables frame."""


class Field(NamedTuple):
    name: str
    type: str = "int32"
    encoder: str | None = None
    bits: int | None = None
    low: float | None = None
    high: float | None = None
    flags: int | None = None
    members: str | None = None  # the serializer of a pointer or of a table's rows
    variants: tuple[str, ...] = ()  # the other serializers of a polymorphic pointer
    send_node: str | None = None  # the member that holds it, if that is flattened into the table


class Schema:
    """Serializers by name. One that no field refers to is a class. The edits can be chained."""

    def __init__(self, serializers: dict[str, list[Field]] | None = None) -> None:
        self.serializers = dict(serializers or {})
        self.sizes: dict[str, int] = {}  # of coords, normals and angles, as newer builds declare

    def add(self, serializer: str, *fields: Field) -> Self:
        """Append fields to a serializer, which is made if it is new."""
        self.serializers[serializer] = [*self.serializers.get(serializer, []), *fields]
        return self

    def change(self, field_name: str, /, **changes: Any) -> Self:
        """Alter a field everywhere: `change("m_nSelectedHeroID", type="HeroID_t")`."""
        return self._edit(field_name, lambda field: [field._replace(**changes)])

    def remove(self, name: str) -> Self:
        """Take out a class, or a field everywhere."""
        if self.serializers.pop(name, None) is not None:
            return self
        return self._edit(name, lambda field: [])

    def class_names(self) -> list[str]:
        fields = [field for fields in self.serializers.values() for field in fields]
        inner = {name for field in fields for name in (field.members, *field.variants)}
        return sorted(self.serializers.keys() - inner)

    def send_tables(self) -> bytes:
        flat = valve.FlattenedSerializer()
        symbols: dict[str, int] = {}
        declared: dict[Field, int] = {}
        written: set[str] = set()

        def symbol(text: str) -> int:
            return symbols.setdefault(text, len(symbols))

        def declare(field: Field) -> int:
            if field not in declared:
                for inner in filter(None, (field.members, *field.variants)):
                    write(inner)  # other parsers need a serializer before its first use
                declared[field] = len(flat.fields)
                flat.fields.append(_declaration(field, symbol))
            return declared[field]

        def write(name: str) -> None:
            if name not in written:
                written.add(name)
                fields = [declare(field) for field in self.serializers[name]]
                flat.serializers.add(name_sym=symbol(name), version=0, fields=fields)

        for name in self.serializers:
            write(name)
        flat.symbols.extend(text.encode() for text in symbols)
        for name, size in self.sizes.items():
            setattr(flat.sizes, name, size)
        data = flat.SerializeToString()
        return valve.SendTables(data=pack([varint(len(data)), octets(data)])).SerializeToString()

    def _edit(self, name: str, edit: Callable[[Field], list[Field]]) -> Self:
        if not any(field.name == name for fields in self.serializers.values() for field in fields):
            raise KeyError(f"the schema has no field {name}")
        for serializer, fields in self.serializers.items():
            self.serializers[serializer] = [
                new for field in fields for new in (edit(field) if field.name == name else [field])
            ]
        return self


def _declaration(field: Field, symbol: Callable[[str], int]) -> valve.FlattenedSerializer.Field:
    return valve.FlattenedSerializer.Field(
        name_sym=symbol(field.name),
        type_sym=symbol(field.type),
        bit_count=field.bits,
        low=field.low,
        high=field.high,
        flags=field.flags,
        serializer_sym=symbol(field.members) if field.members else None,
        serializer_version=0 if field.members else None,
        send_node_sym=symbol(field.send_node or "(root)"),
        encoder_sym=symbol(field.encoder) if field.encoder else None,
        variants=[{"serializer_sym": symbol(name), "version": 0} for name in field.variants],
    )

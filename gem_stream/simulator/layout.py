"""Finds a class's fields by name, and writes field lists."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gem_stream.simulator.paths import FieldPath, encode_paths
from gem_stream.simulator.values import Encoder, encoder_of
from gem_stream.wire.bit_writer import Bits, Raw
from gem_stream.wire.encodings import FLOAT_COMPONENTS, Encoding, Wire
from gem_stream.wire.ids import NULL_HANDLE
from gem_stream.wire.send_tables import Declaration, Model, SendTables

# By dotted name, with four-digit indexes. A vector's bare name is its length, a pointer's its flag.
Fields = Mapping[str, Any]

_MAX_PLANS = 4096
_NONE_IS_MINUS_ONE = {"m_nameStringableIndex", "m_nameStringTableIndex", "PlayerID_t"}


class Place(NamedTuple):
    path: FieldPath
    declaration: Declaration
    encoding: Encoding


class Plan(NamedTuple):
    """How to write one set of fields. A match repeats a few sets millions of times."""

    paths: Bits
    encoders: list[tuple[str, Encoder]]  # in the order of the paths
    containers: list[str]  # the lengths and pointer flags among them


class ClassLayout:
    def __init__(self, tables: SendTables, name: str, class_id: int) -> None:
        self.name, self.class_id = name, class_id
        self._tables = tables
        self._root = tables.serializer_of_class[name]
        self._places: dict[str, Place | None] = {}
        self._members: dict[int, dict[str, tuple[int, Declaration]]] = {}
        self._plans: dict[tuple[str, ...], Plan] = {}

    def find(self, name: str) -> Place | None:
        if name not in self._places:
            self._places[name] = self._descend((self._root,), name.split("."), ())
        return self._places[name]

    def known(self, fields: Fields) -> dict[str, Any]:
        """Those of the fields that this class has."""
        return {name: value for name, value in fields.items() if self.find(name)}

    def plan(self, fields: Fields) -> Plan:
        names = tuple(fields)
        if plan := self._plans.get(names):
            return plan
        if len(self._plans) > _MAX_PLANS:
            self._plans.clear()
        places = sorted(((self._place(name), name) for name in names), key=lambda p: p[0].path)
        plan = self._plans[names] = Plan(
            encode_paths(place.path for place, _ in places),
            [(name, encoder_of(place.encoding)) for place, name in places],
            [name for place, name in places if place.encoding.wire >= Wire.LENGTH],
        )
        return plan

    def encode(self, fields: Fields, plan: Plan | None = None) -> Bits:
        (whole, count), encoders, _ = plan or self.plan(fields)
        for name, encode in encoders:
            value = fields[name]
            bits, size = value if type(value) is Raw else encode(value)
            whole |= bits << count
            count += size
        return whole, count

    def defaults(self, row: str = "") -> dict[str, Any]:
        """A blank value for each field of the class, or of one row such as `m_vecDataTeam.0003`."""
        if not row:
            return self._blanks(self._root, "")
        return self._blanks(
            self._place(row.rpartition(".")[0]).declaration.serializers[0], row + "."
        )

    def _place(self, name: str) -> Place:
        if place := self.find(name):
            return place
        raise KeyError(f"{self.name} has no field {name} (array indexes have four digits)")

    def _members_of(self, serializer: int) -> dict[str, tuple[int, Declaration]]:
        if serializer not in self._members:
            members = self._members[serializer] = {}
            for at, index in enumerate(self._tables.serializers[serializer].fields):
                declaration = self._tables.declarations[index]
                members.setdefault(declaration.name, (at, declaration))
        return self._members[serializer]

    def _descend(
        self, variants: tuple[int, ...], parts: list[str], path: FieldPath
    ) -> Place | None:
        for members in map(self._members_of, variants):
            if parts and parts[0] in members:
                at, declaration = members[parts[0]]
                return self._inside(declaration, parts[1:], (*path, at))
        return None

    def _inside(self, field: Declaration, parts: list[str], path: FieldPath) -> Place | None:
        if not parts:
            encoding = _own_encoding(field)
            return None if encoding.wire is Wire.NOTHING else Place(path, field, encoding)
        if field.model is Model.POINTER:
            return self._descend(field.serializers, parts, path)
        if field.model is Model.SIMPLE or len(parts[0]) < 4 or not parts[0].isdigit():
            return None
        path = (*path, int(parts[0]))
        if field.model is Model.VARIABLE_TABLE:
            return self._descend(field.serializers, parts[1:], path)
        return Place(path, field, field.encoding) if len(parts) == 1 else None

    def _blanks(self, serializer: int, prefix: str) -> dict[str, Any]:
        blanks: dict[str, Any] = {}
        for name, (_, field) in self._members_of(serializer).items():
            if field.model is Model.SIMPLE:
                blanks[prefix + name] = _blank(field)
            elif field.model is Model.POINTER:
                blanks[prefix + name] = True
                blanks |= self._blanks(field.serializers[0], f"{prefix}{name}.")
            elif not field.type.endswith("]"):  # the game sends no length where a type has a count
                blanks[prefix + name] = 0
            elif field.model is Model.FIXED_ARRAY and field.type[-2].isdigit():
                blanks |= {f"{prefix}{name}.{at:04}": _blank(field) for at in range(field.capacity)}
        return blanks


def _own_encoding(field: Declaration) -> Encoding:
    """The encoding of what is sent at the field's own path: its value, length or flag."""
    match field.model:
        case Model.SIMPLE:
            return field.encoding
        case Model.FIXED_ARRAY:
            return Encoding(Wire.NOTHING)
        case Model.POINTER:
            return Encoding(Wire.VARIANT_POINTER if len(field.serializers) > 1 else Wire.POINTER)
    return Encoding(Wire.LENGTH)


def _blank(field: Declaration) -> Any:
    base, encoding = field.declared.base, field.encoding
    if encoding.wire in (Wire.STRING, Wire.BINARY):
        return b""
    if encoding.components > 1:
        return (0.0,) * encoding.components
    if base == "CHandle":
        return NULL_HANDLE
    if _NONE_IS_MINUS_ONE & {base, field.name}:
        return -1
    return 0.0 if base in FLOAT_COMPONENTS else 0

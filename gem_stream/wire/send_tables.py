"""Reads the send tables: which fields each serializer has, and how each is sent."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from gem_stream.errors import DamageError
from gem_stream.limits import MAX_ARRAY_LENGTH, MAX_NODES
from gem_stream.wire import patches
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.encodings import (
    SIGNED_TYPES,
    Declared,
    Encoding,
    Sizes,
    choose_encoding,
    may_name_an_alias,
)
from gem_stream.wire.parse import leading_varint, parse, text


class Model(IntEnum):
    """The shape of field `i`, and so of its paths."""

    SIMPLE = 0  # i
    FIXED_ARRAY = 1  # i/element
    VARIABLE_ARRAY = 2  # i is the length; i/element
    VARIABLE_TABLE = 3  # i is the length; i/row/member
    POINTER = 4  # i says whether it is present; i/member


class Declaration(NamedTuple):
    name: str
    send_node: str  # the member that holds it, if the game has flattened one into its table
    type: str  # as written, such as `CHandle< CBaseEntity >[6]`
    model: Model
    declared: Declared
    encoding: Encoding  # of the value, or of each element
    capacity: int  # of an array
    serializers: tuple[int, ...]  # of a table's members; a polymorphic pointer has several


class Serializer(NamedTuple):
    name: str
    version: int
    fields: tuple[int, ...]  # indexes of declarations; equal ones are one object


class SendTables(NamedTuple):
    declarations: list[Declaration]
    serializers: list[Serializer]
    serializer_of_class: dict[str, int]


_TYPE = re.compile(r"([^<*\[]*)(?:<\s*([^<*\[>]*).*>)?\s*(\*)?(?:\[(.*)\])?", re.DOTALL)
_VECTORS = {"CUtlVector", "CNetworkUtlVectorBase", "CUtlVectorEmbeddedNetworkVar"}
_EMBEDDED_POINTERS = {
    "CBodyComponent", "CLightComponent", "CPhysicsComponent", "CRenderComponent",
    "CPlayerLocalData",
}  # fmt: skip


def read_send_tables(payload: bytes, server: valve.ServerInfo) -> SendTables:
    """Read the payload of a SendTables frame. The server's info gives the build and aliases."""
    flat = unwrap_send_tables(payload)
    if max(len(flat.fields), len(flat.serializers)) > MAX_NODES:
        raise DamageError(f"the schema has more than {MAX_NODES} declarations")
    try:
        return _Reader(flat, server).read()
    except KeyError as missing:
        raise DamageError(f"the schema refers to a missing symbol or table: {missing}") from None


def unwrap_send_tables(payload: bytes) -> valve.FlattenedSerializer:
    data = parse(valve.SendTables, payload).data
    size, start = leading_varint(data)
    return parse(valve.FlattenedSerializer, data[start : start + size])


@lru_cache(maxsize=4096)
def _shape(type_name: str, has_members: bool) -> tuple[Model, str, int]:
    """A type's model, the base type of its values, and its capacity."""
    parts = _TYPE.match(type_name)
    assert parts  # every group is optional
    base, element, star, count = (part.strip() for part in parts.groups(""))
    if has_members:
        is_pointer = star or base in _EMBEDDED_POINTERS
        return Model.POINTER if is_pointer else Model.VARIABLE_TABLE, base, MAX_ARRAY_LENGTH
    if base in _VECTORS:
        return Model.VARIABLE_ARRAY, element, MAX_ARRAY_LENGTH
    if count and base != "char":
        capacity = int(count) if re.fullmatch("[0-9]{1,9}", count) else MAX_ARRAY_LENGTH
        return Model.FIXED_ARRAY, base, min(capacity, MAX_ARRAY_LENGTH)
    return Model.SIMPLE, base, 0


def _qualify_namesakes(declarations: list[Declaration], tables: Iterable[tuple[int, ...]]) -> None:
    """Renames the fields that would hide each other, such as the `m_vecX` of two vectors.

    The table's own field keeps the name, or else the last one does. Each of the others is named
    after the member that holds it, as in `m_vecVelocity.m_vecX`.
    """
    holders = Counter(name for name, _ in {(each.name, each.send_node) for each in declarations})
    shared = {at: each for at, each in enumerate(declarations) if holders[each.name] > 1}
    for fields in dict.fromkeys(tuple(filter(shared.__contains__, each)) for each in tables):
        keepers = {shared[at].name: shared[at].send_node for at in fields}
        keepers |= {shared[at].name: "" for at in fields if not shared[at].send_node}
        for at in fields:
            name, send_node, *_ = shared[at]
            if send_node != keepers[name]:
                declarations[at] = declarations[at]._replace(name=f"{send_node}.{name}")


class _Reader:
    def __init__(self, flat: valve.FlattenedSerializer, server: valve.ServerInfo) -> None:
        self.flat = flat
        self.symbols = dict(enumerate(map(text, flat.symbols)))
        self.build = patches.game_build(text(server.game_dir))
        self.aliases = {text(alias.name): alias for alias in server.session.aliases}
        self.sizes = Sizes(**{field.name: size for field, size in flat.sizes.ListFields()})
        if not all(1 <= size <= 32 for size in self.sizes):
            raise DamageError(f"the schema declares impossible bit widths: {self.sizes}")
        self._field_lists: dict[bytes, tuple[int, ...]] = {}
        self.serializers = [self._serializer(each) for each in flat.serializers]
        self.serializer_ids = {each[:2]: at for at, each in enumerate(self.serializers)}

    def read(self) -> SendTables:
        declarations = [self._declaration(field) for field in self.flat.fields]
        if self.build is not None and self.build <= patches.LAST_BUILD_WITHOUT_ENCODERS:
            self._patch_rotation(declarations)
        _qualify_namesakes(declarations, self._field_lists.values())
        of_class = {name: at for (name, version), at in self.serializer_ids.items() if not version}
        return SendTables(declarations, self.serializers, of_class)

    def _serializer(self, sent: valve.FlattenedSerializer.Serializer) -> Serializer:
        """Most have the same fields as others, as abilities do, so each list is read once."""
        name, version = self.symbols[sent.name_sym], sent.version
        sent.name_sym = 0
        if (fields := self._field_lists.get(key := sent.SerializeToString())) is None:
            fields = self._field_lists[key] = tuple(sent.fields[:])
            if fields and not 0 <= min(fields) <= max(fields) < len(self.flat.fields):
                raise DamageError(f"the schema gives {name} a field that it does not declare")
        return Serializer(name, version, fields)

    def _declaration(self, field: valve.FlattenedSerializer.Field) -> Declaration:
        symbols = self.symbols
        name, type_name = symbols[field.name_sym], symbols[field.type_sym]
        members = self._members(field)
        model, base, capacity = _shape(type_name, bool(members))
        encoder = symbols[field.encoder_sym] if field.HasField("encoder_sym") else ""
        sized = self.aliases.get(encoder, field) if encoder else field
        high = sized.high if sized.HasField("high") else 1.0
        encoder = encoder if sized is field else ""
        is_signed = (
            field.enum_info.is_signed if field.HasField("enum_info") else base in SIGNED_TYPES
        )
        declared = Declared(
            name, base, encoder, sized.bit_count, sized.low, high, sized.flags, is_signed
        )
        if may_name_an_alias(declared):  # which the server did not send
            declared = declared._replace(encoder="")
        declared = patches.patch(declared, self.build)
        send_node = symbols[field.send_node_sym] if field.HasField("send_node_sym") else ""
        send_node = send_node.removeprefix("(root)")
        encoding = choose_encoding(declared, self.sizes)
        return Declaration(name, send_node, type_name, model, declared, encoding, capacity, members)

    def _members(self, field: valve.FlattenedSerializer.Field) -> tuple[int, ...]:
        if not field.HasField("serializer_sym"):
            return ()
        wanted = [(field.serializer_sym, field.serializer_version)]
        wanted += [(variant.serializer_sym, variant.version) for variant in field.variants]
        return tuple(self.serializer_ids[self.symbols[name], version] for name, version in wanted)

    def _patch_rotation(self, declarations: list[Declaration]) -> None:
        """Other serializers share the declaration, so this one gets a copy."""
        if (patched := self.serializer_ids.get(patches.PITCH_YAW_SERIALIZER)) is None:
            return
        fields = list(self.serializers[patched].fields)
        for place, index in enumerate(fields):
            if declarations[index].name == patches.PITCH_YAW_FIELD:
                declared = declarations[index].declared._replace(encoder="qangle_pitch_yaw")
                encoding = choose_encoding(declared, self.sizes)
                fields[place] = len(declarations)
                declarations.append(
                    declarations[index]._replace(declared=declared, encoding=encoding)
                )
        self.serializers[patched] = self.serializers[patched]._replace(fields=tuple(fields))

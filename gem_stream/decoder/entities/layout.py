"""Expands the send tables into the stream's schema, and the arrays by which kernels walk it."""

from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.events.schema import ANY_INDEX, NO_PARENT, Field, FieldKind, Schema
from gem_stream.limits import (
    MAX_ARRAY_NESTING,
    MAX_FIELDS,
    MAX_MEMBERS,
    MAX_PATH_DEPTH,
    MAX_VARIANT_POINTERS,
)
from gem_stream.wire import encodings
from gem_stream.wire.encodings import Encoding, Wire
from gem_stream.wire.record_arrays import RecordArray, record_type
from gem_stream.wire.send_tables import Declaration, Model, SendTables

# How sure we are of the way that a field is read
KNOWN, UNKNOWN_TYPE, TOO_NESTED, UNKNOWN_ENCODER = range(4)
NO_VARIANTS = -1

# One a field id. An array's elements have the next id; a table's members are in list `members`,
# and those of a polymorphic pointer's other serializers in the lists after it.
#   depends_on_entity: it is such a pointer, or lies under one
#   is_numbers: each of its components is a number that can be read on its own
#   is_plain_float: it takes `bits` bits, which are the float's own unless `step_mask` makes them a
#     count of steps, each a share of `span`
NODE = record_type(
    "model doubt capacity members variants variant_slot "
    "wire components sent bits fraction_bits range_flags is_numbers depends_on_entity "
    "is_plain_float step_mask",
    floats="span step low high",
)


class Layout(NamedTuple):
    nodes: RecordArray
    members: NDArray[np.uint16]  # lists of field ids, end to end; list `c` is class `c`'s
    first_member: NDArray[np.int64]  # of each list, and the end of the last
    class_count: int
    class_bits: int


class Expanded(NamedTuple):
    schema: Schema
    layout: Layout
    declarations: list[Declaration]  # by field id


_KINDS = {
    Wire.UNSIGNED: FieldKind.UINT,
    Wire.FIXED: FieldKind.UINT,
    Wire.SIGNED: FieldKind.INT,
    Wire.FIXED_SIGNED: FieldKind.INT,
    Wire.SEQUENCE: FieldKind.INT,
    Wire.BOOL: FieldKind.BOOL,
    Wire.STRING: FieldKind.TEXT,
    Wire.BINARY: FieldKind.BYTES,
    Wire.LENGTH: FieldKind.LENGTH,
    Wire.POINTER: FieldKind.POINTER,
    Wire.VARIANT_POINTER: FieldKind.POINTER,
    Wire.NOTHING: FieldKind.ARRAY,
}
_PLAIN_FLOATS = Wire.FLOAT32, Wire.QUANTIZED, Wire.ANGLE, Wire.FLAGGED_ANGLES, Wire.WHOLE_FLOAT
_CONTAINERS = {
    Model.FIXED_ARRAY: Encoding(Wire.NOTHING),
    Model.VARIABLE_ARRAY: Encoding(Wire.LENGTH),
    Model.VARIABLE_TABLE: Encoding(Wire.LENGTH),
    Model.POINTER: Encoding(Wire.POINTER),
}


@cache
def _varint_types() -> frozenset[str]:
    lines = Path(__file__).with_name("varint_types.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))


def _scale(encoding: Encoding) -> tuple[int, float, float]:
    """A plain float's `step_mask`, `span` and `step`."""
    if encoding.wire is Wire.QUANTIZED:
        with np.errstate(all="ignore"):
            span = np.float32(encoding.high) - np.float32(encoding.low)
        return -1, float(span), float(np.float32(1) / np.float32(max((1 << encoding.bits) - 1, 1)))
    if encoding.wire in (Wire.ANGLE, Wire.FLAGGED_ANGLES):
        return -1, 360, 0.5**encoding.bits
    return 0 if encoding.wire is Wire.FLOAT32 else -1, 1, 1


@lru_cache(1024)
def _doubt(model: Model, wire: Wire, base_type: str, encoder: str, is_too_nested: bool) -> int:
    if model is Model.SIMPLE and encoder not in encodings.KNOWN_ENCODERS:
        return UNKNOWN_ENCODER
    if is_too_nested:
        return TOO_NESTED
    return UNKNOWN_TYPE if wire is Wire.UNSIGNED and base_type not in _varint_types() else KNOWN


@lru_cache(1024)
def _nodes(shape: tuple[int, ...], encoding: Encoding, depends_on_entity: bool) -> bytes:
    """One for each component. `shape` is the first six fields of a NODE."""
    wire, components, sent, bits, fraction_bits, low, high, flags = encoding
    is_numbers = wire <= Wire.WHOLE_FLOAT and shape[1] < TOO_NESTED
    bits = 32 if wire is Wire.FLOAT32 else bits
    is_plain_float = wire in _PLAIN_FLOATS and not flags
    traits = is_numbers, depends_on_entity, is_plain_float
    rest = fraction_bits, flags, *traits, *_scale(encoding), low, high
    unsent = (*shape, Wire.WHOLE_FLOAT, components, sent, 0, *rest)  # it is 0, and takes no bits
    nodes = [(*shape, wire, components, sent, bits, *rest)] * sent + [unsent] * (components - sent)
    return np.array(nodes, NODE).tobytes()


def expand(tables: SendTables, classes: list[str], class_bits: int) -> Expanded:
    """Classes that share a declaration share its field ids, which keeps them few."""
    tree = _Tree(tables, len(classes))
    declared = [
        () if at is None else tables.serializers[at].fields
        for at in map(tables.serializer_of_class.get, classes)
    ]
    tree.count_members(sum(map(len, declared)))
    distinct = {id(fields): fields for fields in declared}
    top_ids = np.zeros(len(tables.declarations), "<u2")
    for index in sorted(set().union(*distinct.values())):
        top_ids[index] = tree.add(tables.declarations[index], "", NO_PARENT, 1)
    packed = {key: top_ids[list(fields)].tobytes() for key, fields in distinct.items()}
    by_class = tuple(packed[id(fields)] for fields in declared)
    first = np.cumsum([0, *map(len, declared), *map(len, tree.lists)])
    inner = np.fromiter(chain.from_iterable(tree.lists), np.uint16)
    members = np.concatenate([np.frombuffer(b"".join(by_class), "<u2"), inner])
    schema = Schema(tuple(classes), tuple(tree.fields), by_class)
    nodes = np.frombuffer(b"".join(tree.nodes), NODE)
    layout = Layout(nodes, members, first, len(classes), class_bits)
    return Expanded(schema, layout, tree.declarations)


class _Tree:
    def __init__(self, tables: SendTables, class_count: int) -> None:
        self.tables, self.class_count = tables, class_count
        self.fields: list[Field] = []
        self.nodes: list[bytes] = []
        self.declarations: list[Declaration] = []
        self.lists: list[list[int]] = []
        self.of_variants: set[int] = set()  # polymorphic pointers, and all under them
        self.variant_pointers = self.member_count = 0

    def count_members(self, more: int) -> None:
        self.member_count += more
        if self.member_count > MAX_MEMBERS:
            raise DamageError(f"the schema's tables have more than {MAX_MEMBERS} members")

    def add(self, declaration: Declaration, prefix: str, parent: int, depth: int) -> int:
        """Add a field with all that is under it, and return its id."""
        field_id = len(self.fields)
        name = prefix + declaration.name.replace(ANY_INDEX, "_")
        if declaration.model is Model.SIMPLE:
            self._append(declaration, name, parent, Model.SIMPLE, declaration.encoding)
            return field_id
        self._append(declaration, name, parent, declaration.model, _CONTAINERS[declaration.model])
        if declaration.model is Model.POINTER:
            self._add_members(declaration, f"{name}.", field_id, depth + 1)
        elif declaration.model is Model.VARIABLE_TABLE:
            self._add_members(declaration, f"{name}.{ANY_INDEX}.", field_id, depth + 2)
        else:
            element = f"{name}.{ANY_INDEX}"
            self._append(declaration, element, field_id, Model.SIMPLE, declaration.encoding)
        return field_id

    def _add_members(self, declaration: Declaration, prefix: str, parent: int, depth: int) -> None:
        lists: list[list[int]] = [[] for _ in declaration.serializers]
        self.count_members(len(lists))
        self.lists += lists
        if depth > MAX_PATH_DEPTH:  # no path gets here, and a table may hold its own kind
            return
        for members, serializer in zip(lists, declaration.serializers, strict=True):
            for index in self.tables.serializers[serializer].fields:
                members.append(self.add(self.tables.declarations[index], prefix, parent, depth))

    def _append(
        self, declaration: Declaration, name: str, parent: int, model: Model, encoding: Encoding
    ) -> None:
        field_id, members, variant_slot = len(self.fields), 0, NO_VARIANTS
        if variants := len(declaration.serializers):
            members = self.class_count + len(self.lists)
        if variants > 1 and model is Model.POINTER:
            encoding, variant_slot = Encoding(Wire.VARIANT_POINTER), self.variant_pointers
            self.variant_pointers += 1
        if field_id >= MAX_FIELDS or self.variant_pointers > MAX_VARIANT_POINTERS:
            raise DamageError("the schema is past the limit of fields or of polymorphic pointers")
        if depends_on_entity := variant_slot != NO_VARIANTS or parent in self.of_variants:
            self.of_variants.add(field_id)
        declared, is_nested = declaration.declared, name.count(ANY_INDEX) > MAX_ARRAY_NESTING
        doubt = _doubt(model, encoding.wire, declared.base, declared.encoder, is_nested)
        shape = model, doubt, declaration.capacity, members, variants, variant_slot
        self.nodes.append(_nodes(shape, encoding, depends_on_entity))
        kind, components = _KINDS.get(encoding.wire, FieldKind.FLOAT), encoding.components
        for component in range(components):
            self.fields.append(Field(name, declaration.type, kind, parent, component, components))
            self.declarations.append(declaration)

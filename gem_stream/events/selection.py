"""Says which events a consumer needs, so that the rest can be skipped."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.columns import freeze
from gem_stream.events.combat import TYPE_SLOTS, CombatType
from gem_stream.events.messages import DECODED_IDS, ID_SLOTS
from gem_stream.events.schema import ANY_INDEX, NO_PARENT, Schema, field_matcher, matcher
from gem_stream.wire.messages import IDS

Patterns = str | Sequence[str]
MessagePatterns = str | int | Sequence[str | int]

# These fields come with every entity that is looked up: its place, name, team, life and owner.
POSITION_FIELDS = tuple(f"CBodyComponent.m_{n}" for n in ("cellX", "cellY", "vecX", "vecY"))
NAME_FIELDS = "m_pEntity.m_nameStringTableIndex", "m_pEntity.m_nameStringableIndex"  # new, old
TEAM_FIELD, LIFE_FIELD = "m_iTeamNum", "m_lifeState"
# An entity names its player by an id, or by the handle of its owner. They are tried in this order.
PLAYER_ID_FIELDS = "m_nPlayerID", "m_iPlayerID"
OWNER_FIELDS = (
    *PLAYER_ID_FIELDS,
    "m_iPlayerOwnerID",
    "m_hPurchaser",
    "m_hOwnerEntity",
    "m_nPlayerOwnerID",
)
COMMON_FIELDS = *NAME_FIELDS, TEAM_FIELD, LIFE_FIELD, *OWNER_FIELDS
ROLES = "attacker", "target", "inflictor"

# A part of a pattern that can only stand for an array index, such as `0003` or `000[0-4]`.
_INDEX_PART = re.compile(r"(?<=[.*])(?:[0-9?]|\[!?[0-9-]+\])+(?=[.*]|$)")


class Selection(msgspec.Struct, frozen=True):
    """Says which events to decode, and what the game view is to know. By default, nothing.

    Names are case-sensitive glob patterns, and each argument takes one or several. Steps and facts
    always come.

    classes: the entities, such as `CDOTA_Unit_Hero_*`.
    fields: of those entities, such as `m_vecDataTeam.*.m_iNetWorth`. By default, all. The name of
        an array or a table, such as `m_hItems` or `m_vecDataTeam.0003`, stands for its members. An
        update that writes none of the fields is left out.
    combat: the types of combat entry, by their names in `gs.CombatType`, such as `DEATH`.
    attacker, target, inflictor: names such as `*_tower*`, which a combat entry must fit.
    messages: names such as `ChatMessage`, or numbers. One that starts with `!` takes back what the
        patterns before it fit, as in `["*", "!Voice*"]`.
    modifiers: names such as `modifier_smoke_of_deceit`. In a reducer, a pattern that fits none is
        no error, as builds have different names.
    figures: names such as `kills`. The hook `on_figure` gets each change of a player's.
    looks_up: selections, such as `gs.HEROES`, of the entities that the game view answers for. Their
        events do not come.
    positions: whether the game view tells where these entities are. Most of a match's writes are
        moves, so a question that needs no place is several times quicker without them.
    must_match: whether a class or a field that fits nothing is an error, which offers the nearest
        names. Turn it off to name fields that only some builds have. In `Stream.batches`, it also
        says whether a pattern of modifiers must fit one.
    is_optional: whether a log that did not record one of the classes gives a warning, and not an
        error. A reducer that declares its `tables` needs no such flag.
    """

    classes: Patterns = ()
    fields: Patterns = ("*",)
    combat: Patterns = ()
    must_match: bool = True
    looks_up: "Selection | Sequence[Selection]" = ()
    is_optional: bool = False
    messages: MessagePatterns = ()
    modifiers: Patterns = ()
    attacker: Patterns = ()
    target: Patterns = ()
    inflictor: Patterns = ()
    figures: Patterns = ()
    positions: bool = True

    def __post_init__(self) -> None:
        for name in ("classes", "fields", "combat", "messages", "modifiers", "figures", *ROLES):
            given = getattr(self, name)
            patterns = (given,) if isinstance(given, str | int) else tuple(given)
            if name == "messages":
                patterns = tuple(str(each) if type(each) is int else each for each in patterns)
            if not all(isinstance(pattern, str) for pattern in patterns):
                raise UsageError(f"a selection's {name} are names or patterns, not {given!r}")
            msgspec.structs.force_setattr(self, name, patterns)
        _check_patterns("combat type", self.combat, CombatType.__members__)
        if self.entry_names and not self.combat:
            raise UsageError(f"{min(self.entry_names)} picks combat entries: name their types too")
        self.message_mask()
        given = self.looks_up
        lookups = tuple(given) if isinstance(given, list | tuple) else (given,)
        if not all(isinstance(each, Selection) for each in lookups):
            raise UsageError(f"looks_up takes selections, such as gs.HEROES, not {given!r}")
        msgspec.structs.force_setattr(self, "looks_up", lookups)

    @property
    def entry_names(self) -> dict[str, Patterns]:
        """The patterns that a combat entry's names must fit."""
        return {role: getattr(self, role) for role in ROLES if getattr(self, role)}

    def parts(self) -> "tuple[Selection, ...]":
        """This selection and each that it looks up."""
        assert isinstance(self.looks_up, tuple)
        return self, *(part for each in self.looks_up for part in each.parts())

    def needs(self) -> "tuple[Selection, ...]":
        """All that a source must send for it: its parts, with the fields that any lookup has."""
        return tuple(map(_with_common_fields, self.parts())) if self.looks_up else (self,)

    def check(self, schema: Schema) -> None:
        """Refuse a class or field that the match lacks, and offer the nearest names."""
        if self.must_match and self.classes:
            _check_patterns("class", self.classes, schema.classes)
            if self.fields != ("*",):
                names = schema.field_names(*self.classes)
                _check_patterns("field", map(any_index, self.fields), names, field_matcher)

    def field_mask(self, schema: Schema) -> NDArray[np.bool_]:
        """By field id: the fields that may fit, and the lengths and pointers above them."""
        mask = np.full(len(schema.fields), "*" in self.fields)
        for name in () if mask.any() else schema.names_fitting(*map(any_index, self.fields)):
            for field_id in schema.ids_by_name[name]:
                while field_id != NO_PARENT and not mask[field_id]:
                    mask[field_id] = True
                    field_id = schema.fields[field_id].parent
        return freeze(mask)

    def combat_mask(self) -> NDArray[np.bool_]:
        """By type. Types that we have no name for fit only `*`."""
        return _combat_mask(self.combat)

    def message_mask(self) -> NDArray[np.bool_]:
        """By id. Ids that we have no name for fit only `*` and their number."""
        return _message_mask(self.messages)

    @property
    def names_elements(self) -> bool:
        """Whether a field pattern picks some elements of an array and not others."""
        return any(_INDEX_PART.search(pattern) for pattern in self.fields)


@lru_cache(256)
def _with_common_fields(part: Selection) -> Selection:
    fields = *part.fields, *COMMON_FIELDS, *POSITION_FIELDS * part.positions
    return msgspec.structs.replace(
        part, fields=fields, must_match=True, looks_up=(), is_optional=False
    )


def any_index(pattern: str) -> str:
    return _INDEX_PART.sub(ANY_INDEX, pattern)


@lru_cache(256)
def _combat_mask(patterns: Patterns) -> NDArray[np.bool_]:
    fits = matcher(patterns).match
    mask = np.full(TYPE_SLOTS, "*" in patterns)
    mask[[each for each in CombatType if fits(each.name)]] = True
    return freeze(mask)


@lru_cache(256)
def _message_mask(patterns: tuple[str, ...]) -> NDArray[np.bool_]:
    mask = np.zeros(ID_SLOTS, np.bool_)
    for pattern in patterns:
        ids = slice(None) if pattern == "*" else _message_ids(pattern.removeprefix("!"))
        mask[ids] = not pattern.startswith("!")
    mask[list(DECODED_IDS)] = False
    return freeze(mask)


def _message_ids(pattern: str) -> list[int]:
    if re.fullmatch("[0-9]{1,20}", pattern):
        if (number := int(pattern)) >= ID_SLOTS - 1:
            raise UsageError(f"a message's number is below {ID_SLOTS - 1}, not {pattern}")
        ids = [number]
    else:
        _check_patterns("message", [pattern], IDS)
        ids = [IDS[name] for name in filter(matcher([pattern]).match, IDS)]
    if DECODED_IDS.issuperset(ids):
        raise UsageError(
            f"message {pattern} is no event, as the stream is made of it: select classes, "
            "combat types or modifiers"
        )
    return ids


def _check_patterns(
    what: str,
    patterns: Iterable[str],
    names: Iterable[str],
    compile: Callable[[list[str]], re.Pattern[str]] = matcher,
) -> None:
    for pattern in patterns:
        if not any(map(compile([pattern]).match, names)):
            raise UsageError(nothing_fits(what, pattern, names))


def nothing_fits(what: str, pattern: str, names: Iterable[str]) -> str:
    """The sentence for a pattern that fits none of the names, which offers the nearest ones."""
    nearest = nearest_names(pattern, sorted(names))
    hint = f" Did you mean {', '.join(nearest)}?" if nearest else ""
    return f"no {what} fits {pattern!r}.{hint}"


def nearest_names(pattern: str, names: list[str]) -> list[str]:
    """Up to three. Those that hold the pattern come first, as a prefix is often left out."""
    wanted = pattern.strip("*").lower()
    by_lower = {name.lower(): name for name in names}
    holding = sorted((name for name in by_lower if wanted in name), key=len)
    close = difflib.get_close_matches(wanted, by_lower)
    return [by_lower[name] for name in dict.fromkeys(holding + close)][:3]


EVERYTHING = Selection(classes="*", combat="*", messages="*", modifiers="*")

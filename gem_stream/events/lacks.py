"""What a source lacks, as data. The sentence for people comes last, and decides nothing."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import msgspec

from gem_stream.events.demand import wanted_messages, wants_modifiers
from gem_stream.events.facts import MESSAGES, MODIFIER_TABLE
from gem_stream.events.header_and_end import Header
from gem_stream.events.schema import matcher
from gem_stream.events.selection import Selection, any_index
from gem_stream.game_time import format_time
from gem_stream.wire.messages import name_of

if TYPE_CHECKING:
    from gem_stream.events.match import Match

_selection = lru_cache(256)(Selection)  # each live update asks for the same ones again


class LackKind(StrEnum):
    """Why a source does not give something.

    ABSENT: it has none of it, and no other copy of the match would.
    UNRECORDED: a log left it out, so recording the replay again helps.
    UNREADABLE: it was set aside, and its later events are missing.
    UNSEEN: the source starts too late.
    """

    ABSENT = "absent"
    UNRECORDED = "unrecorded"
    UNREADABLE = "unreadable"
    UNSEEN = "unseen"


class Lack(msgspec.Struct, frozen=True):
    """Something that a selection asks for and the source does not give, from `Match.lacks`.

    kind: a `gs.LackKind`.
    subject: what is lacking, such as a class's name, "combat", "messages" or "start".
    cause: a sentence for people, which `str` gives too. Decide by the other members.
    is_total: whether a table that needs it is left out. If not, the table stands with a warning.
    from_s, to_s: the game times between which it is lacking. None leaves that end open.
    """

    kind: LackKind
    subject: str
    cause: str
    is_total: bool = True
    from_s: float | None = None
    to_s: float | None = None

    def __str__(self) -> str:
        return self.cause


class Miss(msgspec.Struct, frozen=True):
    """A warning with its cause, so that a report tells once of all that one cause takes away.

    Give one to `game.warn` or `tabulate` in place of a text. `gs.Causes` has the common causes.

    warning: the sentence for a result's `warnings`, which `str` gives too.
    cause: misses with an equal cause are told together.
    what: the things that are missing, in a reader's words. By default, the reducer's label.
    is_total: whether none of them is shown, rather than only a part.
    """

    warning: str
    cause: str
    what: tuple[str, ...] = ()
    is_total: bool = False

    def __str__(self) -> str:
        return self.warning


def lacks_of(match: "Match", selections: Sequence[Selection]) -> list[Lack]:
    parts = [part for selection in selections for part in selection.parts()]
    found = [*_no_combat_log(match, parts), *header_lacks(match.header, parts)]
    found += _untold(match, parts)
    found += *_not_in_schema(match, selections), *_unreadable(match, parts), *_late_start(match)
    return list(dict.fromkeys(found))


def _no_combat_log(match: "Match", parts: list[Selection]) -> Iterator[Lack]:
    """A combat log that has not come once the match is under way. No header tells of that."""
    facts, is_promised = match.facts, match.header.combat_types is not None
    is_underway = match.end or facts.horn_s is not None
    if is_underway and not (facts.has_combat_log or is_promised) and any(p.combat for p in parts):
        is_early = facts.horn_s is None  # the first entry may come just before the horn
        cause = "the source has no combat log" + " as far as it was read" * is_early
        yield Lack(LackKind.ABSENT, "combat", cause)


def _untold(match: "Match", parts: list[Selection]) -> Iterator[Lack]:
    for each in match.facts.untold:
        asked = ((*p.classes, *p.combat, *cast("tuple[str, ...]", p.messages)) for p in parts)
        if any(matcher(patterns).match(each.subject) for patterns in asked):
            yield Lack(LackKind.ABSENT, each.subject, each.cause)


def header_lacks(header: Header, parts: Sequence[Selection]) -> Iterator[Lack]:
    """What a source says beforehand that it cannot give, or a log that it left out."""
    if header.combat_types is not None:
        offered = _selection(combat=header.combat_types).combat_mask()
        for pattern in (pattern for part in parts for pattern in part.combat):
            if not (_selection(combat=pattern).combat_mask() & offered).any():
                cause = f"this kind of source has no {pattern} entries of the combat log"
                yield Lack(LackKind.ABSENT, f"combat {pattern}", cause)
    again = "did not record them. Record it again"
    patterns = [pattern for part in parts for pattern in part.classes]
    for name in unrecorded_classes(header, patterns):
        cause = f"{name} is missing, as this log did not record it. Record it again without --class"
        yield Lack(LackKind.UNRECORDED, name, cause)
    too_old = f"are missing, as this log is from a release that {again}"
    if wants_modifiers(parts) and not header.has_modifiers:
        yield Lack(LackKind.UNRECORDED, "modifiers", f"modifiers {too_old}")
    if not any(part.messages for part in parts):
        return
    wanted = wanted_messages(parts)
    if header.message_types is not None:
        offered = _selection(messages=header.message_types).message_mask()
        for part in (part for part in parts if part.messages):
            if not (part.message_mask() & offered).any():
                names = ", ".join(cast("tuple[str, ...]", part.messages))
                yield Lack(LackKind.ABSENT, names, f"this kind of source has no {names} messages")
    elif not header.has_messages:
        yield Lack(LackKind.UNRECORDED, "messages", f"messages {too_old}")
    elif omitted := [name_of(each) for each in header.omitted_messages if wanted[each]]:
        how = f"with --message {omitted[0]}{' and so on' * (len(omitted) > 1)}"
        names = ", ".join(omitted)
        cause = f"{names} messages are missing, as this log {again} {how}"
        yield Lack(LackKind.UNRECORDED, names, cause)


def unrecorded_classes(header: Header, patterns: Sequence[str]) -> dict[str, str]:
    """For each pattern, the first class that a narrowed log lacks, with that pattern."""
    schema, absent = header.schema, {}
    for pattern in patterns if header.recorded_classes is not None else ():
        lacking = schema.class_mask(pattern) & ~schema.class_mask(*header.recorded_classes or ())
        if lacking.any():
            absent[schema.classes[lacking.argmax()]] = pattern
    return absent


def _not_in_schema(match: "Match", selections: Sequence[Selection]) -> Iterator[Lack]:
    """The selections of which no class, or no field, is in the source's schema.

    One without `must_match` counts only if it is no mere lookup, and the source lists all that it
    can give, as the game's client does.
    """
    schema, is_listed = match.header.schema, match.header.combat_types is not None
    parts = (part for selection in selections for part in selection.parts())
    for part in parts if match.tick is not None else ():
        if not (part.classes and (part.must_match or (is_listed and part in selections))):
            continue
        if not schema.class_mask(*part.classes).any():
            yield Lack(LackKind.ABSENT, part.classes[0], f"the source has no {part.classes[0]}")
        elif part.fields and "*" not in part.fields:
            name = part.fields[0].rpartition(".")[2].strip("*") or part.fields[0]
            if not schema.names_fitting(*map(any_index, part.fields)):
                yield Lack(LackKind.ABSENT, name, f"the source has no {name}")


def _unreadable(match: "Match", parts: list[Selection]) -> Iterator[Lack]:
    schema = match.header.schema
    for each in match.facts.set_aside:
        name = each.class_name
        if name in (MODIFIER_TABLE, MESSAGES):
            if wanted_messages(parts).any() if name == MESSAGES else wants_modifiers(parts):
                yield Lack(LackKind.UNREADABLE, name, each.reason)
        elif any((schema.class_mask(*p.classes) & schema.class_mask(name)).any() for p in parts):
            yield Lack(LackKind.UNREADABLE, name, f"{name} could not be read", is_total=False)


def _late_start(match: "Match") -> Iterator[Lack]:
    if (first_s := match.first_s) and first_s >= (match.window[0] or 0) + 1:
        cause = f"the replay starts late, at {format_time(first_s)}: earlier events are missing"
        yield Lack(LackKind.UNSEEN, "start", cause, is_total=False, to_s=first_s)

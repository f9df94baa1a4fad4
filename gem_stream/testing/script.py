"""A small match, written out event by event."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
import numpy as np

from gem_stream.errors import UsageError
from gem_stream.events.batch import Record
from gem_stream.events.columns import Change
from gem_stream.events.combat import CombatType
from gem_stream.events.combat_fields import DETAIL_NUMBERS
from gem_stream.events.facts import DIRE, RADIANT, TEAM_SIZE, Facts, Player
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.modifiers import ModifierChange
from gem_stream.events.named_values import (
    EntityRow,
    ModifierRow,
    StepEvents,
    batch_of_step,
    infer_schema,
    steps_of,
)
from gem_stream.events.selection import NAME_FIELDS
from gem_stream.limits import MAX_ENTITIES
from gem_stream.stream.stream import Stream
from gem_stream.testing.listed import listed
from gem_stream.wire.ids import HANDLE_INDEX_BITS, HANDLE_SERIAL_BITS, NULL_HANDLE, TICKS_PER_SECOND
from gem_stream.wire.messages import encode_message, id_of

Fields = Mapping[str, Any] | None

_HORN_S = 1000.0
_PRE_GAME, _PLAYING, _OVER = 4, 5, 6


@dataclass
class _Step:
    time_s: float
    players: dict[int, Player]
    events: StepEvents = field(default_factory=StepEvents)
    gap_cause: str | None = None
    winner: int | None = None


class Script:
    """A small match for a test, written event by event. `stream` makes it a source.

        script = Script().hero(1, slot=0, hero="axe", fields={"m_iHealth": 700})
        script.at(5).update(1, {"m_iHealth": 650}).combat("DAMAGE", value=50)
        (result,) = gs.fold(script.stream(), Mine())

    `at` starts a step. The other methods add to the latest step, or to one at 0:00 if there is none
    yet, and return the script. Entities are named by their index, and fields as in events, such as
    `m_vecDataTeam.0003.m_iNetWorth`. The match has only the classes and fields that are written.

    As in a replay, what the first step creates was there already, and is no spawn. If that step is
    at 0:01 or later, the match counts as joined late, and results have a warning.
    """

    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._live: dict[int, EntityRow] = {}  # each entity as if it were created now
        self._serial = 0
        self._entity_names: list[str] = []
        self._active: dict[tuple[int, str], ModifierRow] = {}  # by the bearer's handle and the name
        self._modifier_serial = 0

    def at(self, time_s: float) -> Self:
        """Start a step at this game time. Before 0:00 the horn is not known, as in a real match."""
        last = self._steps[-1] if self._steps else _Step(-_HORN_S, {})
        if not time_s >= last.time_s:
            raise UsageError(f"time cannot go back from {last.time_s} to {time_s}")
        self._steps.append(_Step(time_s, dict(last.players), winner=last.winner))
        return self

    def create(
        self, index: int, class_name: str, fields: Fields = None, name: str | None = None
    ) -> Self:
        """Create an entity. `name` is the game's own for it, such as `item_blink`."""
        if not 0 <= index < MAX_ENTITIES:
            raise UsageError(f"an entity's index is from 0 to {MAX_ENTITIES - 1}, not {index}")
        if index in self._live:
            self._write(Change.REPLACED, index)
        self._serial += 1
        if name is not None:
            self._entity_names += [] if name in self._entity_names else [name]
            fields = {NAME_FIELDS[0]: self._entity_names.index(name), **(fields or {})}
        event = EntityRow(Change.CREATED, index, self._serial, class_name, dict(fields or {}))
        self._live[index] = event
        self._step.events.entities.append(event)
        return self

    def hero(self, index: int, slot: int, hero: str, fields: Fields = None) -> Self:
        """Create a player's real hero. `axe` is npc_dota_hero_axe, of class CDOTA_Unit_Hero_Axe."""
        self.create(index, f"CDOTA_Unit_Hero_{hero.title().replace('_', '')}", fields)
        team, npc = RADIANT if slot < TEAM_SIZE else DIRE, f"npc_dota_hero_{hero}"
        player = Player(slot, team, slot, f"player {slot}", None, npc, index, self._serial)
        self._step.players[slot] = player
        return self

    def update(self, index: int, fields: Fields) -> Self:
        """Write some fields of an entity."""
        return self._write(Change.UPDATED, index, fields)

    def leave(self, index: int) -> Self:
        """Let an entity leave the recorder's view, until its next update."""
        return self._write(Change.LEFT, index)

    def delete(self, index: int) -> Self:
        """Delete an entity."""
        return self._write(Change.DELETED, index)

    def combat(self, type: str, **details: Any) -> Self:
        """A combat entry, such as `combat("DAMAGE", attacker="npc_dota_hero_axe", value=50)`.

        A purchase may name its item in place of a value, as in `item="item_blink"`.
        """
        if type == "PURCHASE" and "item" in details:
            details["value"] = details.pop("item")
        if type not in CombatType.__members__:
            raise UsageError(f"there is no combat type {type!r}")
        if unknown := details.keys() - DETAIL_NUMBERS.keys():
            raise UsageError(f"a combat entry has no {', '.join(sorted(unknown))}")
        self._step.events.entries.append({"type": CombatType[type], **details})
        return self

    def message(self, name: str | int, data: bytes | None = None, /, **fields: Any) -> Self:
        """A message from its fields, or from its bytes.

        An example is `message("ChatMessage", source_player_id=3, message_text="gg")`.
        """
        message_id = id_of(name)
        payload = encode_message(message_id, fields) if data is None else data
        self._step.events.messages.append((message_id, payload))
        return self

    def modifier(
        self,
        index: int,
        name: str,
        *,
        caster: int | None = None,
        ability: int | None = None,
        stacks: int = 0,
        duration_s: float | None = None,
    ) -> Self:
        """Put a modifier on an entity, or change the one of that name. Entities are by index."""
        bearer = self.handle(index)
        earlier = self._active.get((bearer, name))
        self._modifier_serial += earlier is None
        event = ModifierRow(
            ModifierChange.CHANGED if earlier else ModifierChange.BEGUN,
            name,
            bearer,
            earlier.serial if earlier else self._modifier_serial,
            NULL_HANDLE if caster is None else self.handle(caster),
            NULL_HANDLE if ability is None else self.handle(ability),
            stacks,
            _HORN_S + self._step.time_s,
            np.nan if duration_s is None else duration_s,
        )
        self._active[bearer, name] = event
        self._step.events.modifiers.append(event)
        return self

    def end_modifier(self, index: int, name: str) -> Self:
        """End the modifier of that name on an entity."""
        if not (event := self._active.pop((self.handle(index), name), None)):
            raise UsageError(f"the entity at index {index} has no modifier {name!r}")
        self._step.events.modifiers.append(event._replace(change=ModifierChange.ENDED))
        return self

    def handle(self, index: int) -> int:
        """The number by which a field such as `m_hOwnerEntity` names the entity at an index."""
        serial = self._entity(index).serial % (1 << HANDLE_SERIAL_BITS)
        return serial << HANDLE_INDEX_BITS | index

    def end(self, winner: int = RADIANT) -> Self:
        """The Ancient falls at this step. Later steps are after the match."""
        if winner not in (RADIANT, DIRE):
            raise UsageError(f"the winner is gs.RADIANT or gs.DIRE, not {winner!r}")
        self._step.winner = winner
        return self

    def gap(self, cause: str = "the script has a gap") -> Self:
        """Lose the time before this step, which then creates each live entity anew."""
        self._step.gap_cause = cause
        self._step.events.entities = [self._live[index] for index in sorted(self._live)]
        active = self._active.values()
        self._step.events.modifiers = [
            each._replace(change=ModifierChange.BEGUN) for each in active
        ]
        return self

    def stream(self) -> Stream:
        """The script as it is now, as a `gs.Stream` that `gs.fold` and `check_laws` take."""
        return listed(self._records())

    @property
    def _step(self) -> _Step:
        if not self._steps:
            self.at(0)
        return self._steps[-1]

    def _entity(self, index: int) -> EntityRow:
        if index not in self._live:
            raise UsageError(f"no entity has the index {index}; create it first")
        return self._live[index]

    def _write(self, change: Change, index: int, fields: Fields = None) -> Self:
        entity, written = self._entity(index), dict(fields or {})
        self._step.events.entities.append(entity._replace(change=change, fields=written))
        self._live[index] = entity._replace(fields=entity.fields | written)
        if change >= Change.DELETED:
            del self._live[index]
            players = self._step.players
            for slot in [slot for slot, player in players.items() if player.entity == index]:
                players[slot] = msgspec.structs.replace(players[slot], entity=None, serial=None)
        return self

    def _records(self) -> Iterator[Record]:
        schema = infer_schema(event for step in self._steps for event in step.events.entities)
        yield Header(schema, simulated=True)
        names: list[str] = []
        before, before_s = Facts(), None
        for step in self._steps:
            raw_s = _HORN_S + step.time_s
            tick = round(raw_s * TICKS_PER_SECOND)
            facts = Facts(
                horn_s=_HORN_S if step.time_s >= 0 else None,
                game_state=_OVER if step.winner else _PLAYING if step.time_s >= 0 else _PRE_GAME,
                over=step.winner is not None,
                winner=step.winner,
                players=tuple(step.players[slot] for slot in sorted(step.players)),
                has_combat_log=before.has_combat_log or bool(step.events.entries),
            )
            yield batch_of_step(
                schema,
                steps_of(tick, tick, raw_s),
                step.events,
                facts,
                names,
                tuple(self._entity_names),
                before=(before, before_s),
                is_keyframe=step.gap_cause is not None,
                gap_cause=step.gap_cause,
            )
            before, before_s = facts, raw_s
        yield End()

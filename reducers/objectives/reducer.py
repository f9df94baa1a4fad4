"""What fell comes from the combat log. The Aegis, glyphs and scans come from the game's notices."""

from fnmatch import fnmatchcase
from typing import Any

import msgspec

import gem_stream as gs

from ..constants import SIDE_OF_TEAM, UNKNOWN_NAME

_LOG, _NOTICES = gs.Selection(combat="DEATH"), gs.Selection(messages="ChatEvent")
_KINDS = {  # by the name of what died
    "npc_dota_*guys_tower*": "tower",
    "npc_dota_*guys_*_rax_*": "barracks",
    "npc_dota_*guys_healers": "shrine",
    "npc_dota_*guys_fort": "ancient",
    "npc_dota_roshan": "roshan",
    "npc_dota_miniboss": "tormentor",
    "npc_dota_courier": "courier",
    "npc_dota_flying_courier": "courier",
}
_AEGIS = {"AEGIS": None, "AEGIS_STOLEN": "stolen", "DENIED_AEGIS": "denied"}
_ENEMY: dict[str | None, str] = {"radiant": "dire", "dire": "radiant"}
_COLUMNS = {
    "time_s": gs.GameTime,
    "kind": str,
    "name": str,
    "side": str,
    "slot": int,
    "hero": str,
    "killer": str,
    "how": str,
    "objective": int,
    "source": str,
    "timestamp": float,
}
_NOTICE_NUMBERS = "value", "playerid_1", "playerid_2"
_NOTICE_COLUMNS = {
    "time_s": gs.GameTime,
    "type": str,
    **dict.fromkeys(_NOTICE_NUMBERS, int),
    "before_s": gs.GameTime,
    "notice": int,
}


class ObjectivesState(msgspec.Struct):
    objectives: gs.Rows
    notices: gs.Rows


class ObjectivesResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import ObjectivesView

        return [ObjectivesView(self)]


class Objectives(gs.Reducer[ObjectivesState, ObjectivesResult]):
    selection = gs.Selection(
        combat=_LOG.combat, messages=_NOTICES.messages, looks_up=gs.HEROES, is_optional=True
    )

    def start(self) -> ObjectivesState:
        return ObjectivesState(gs.Rows(_COLUMNS, "objective"), gs.Rows(_NOTICE_COLUMNS, "notice"))

    def fold(self, state: ObjectivesState, batch: gs.Batch) -> None:
        deaths = gs.find_entries(batch, target=list(_KINDS))
        events = [*batch.events_by_step({"message"}), *deaths]
        for step, event in sorted(events, key=lambda pair: pair[0]):
            game, row = batch.game.at(step), None
            if isinstance(event, gs.CombatEntry):
                row = _from_death(event, game)
            elif isinstance(event, gs.Message) and event.is_parsed:
                kind = event.fields["type"].removeprefix("CHAT_MESSAGE_")
                numbers = {name: event.fields.get(name, 0) for name in _NOTICE_NUMBERS}
                times = {"time_s": game, "before_s": game.before}
                state.notices.add(notice=len(state.notices) + 1, type=kind, **times, **numbers)
                row = _from_notice(kind, game, *numbers.values())
            if row:
                state.objectives.add(objective=len(state.objectives) + 1, time_s=game, **row)

    def result(self, state: ObjectivesState, match: gs.Match) -> ObjectivesResult:
        no_log, no_notices = map(gs.Causes(match).lacking, (_LOG, _NOTICES))
        if no_log and (no_notices or not len(state.notices)):  # nothing shows that it has notices
            why = f"{no_notices or 'no notice has come'}, and {no_log}"
            warnings = [f"there is no table objectives or notices: {why}"]
            return ObjectivesResult(match=match, warnings=tuple(warnings))
        if no_notices:
            lost = "objectives lacks the Aegis, glyphs and scans, and there is no table notices"
            warnings = [f"{lost}: {no_notices}"]
            return ObjectivesResult.of(match, warnings=warnings, objectives=state.objectives)
        warnings = [f"objectives lacks the buildings: {no_log}"] if no_log else []
        return ObjectivesResult.of(
            match, warnings=warnings, objectives=state.objectives, notices=state.notices
        )


def _from_death(entry: gs.CombatEntry, game: gs.Game) -> dict[str, Any]:
    name, player = entry.target or "", game.source_of(entry)
    kind = next(kind for pattern, kind in _KINDS.items() if fnmatchcase(name, pattern))
    names = player.hero if player else None, entry.damage_source, entry.attacker
    killer = next((each for each in names if each and each != UNKNOWN_NAME), None)
    owner = _side_in(name) or SIDE_OF_TEAM.get(entry.details.get("target_team"))
    side = player.side if player else SIDE_OF_TEAM.get(entry.details.get("attacker_team"))
    side = _ENEMY.get(owner) if kind == "ancient" else side or _side_in(killer)
    how = "denied" if side and side == owner else None
    row = {"kind": kind, "name": name, "side": side, "killer": killer, "how": how}
    source = None if entry.damage_source == UNKNOWN_NAME else entry.damage_source
    return gs.who(player) | row | {"source": source, "timestamp": entry.details.get("timestamp")}


def _side_in(name: str | None) -> str | None:
    return "radiant" if "goodguys" in str(name) else "dire" if "badguys" in str(name) else None


def _from_notice(
    kind: str, game: gs.Game, value: int, first: int, second: int
) -> dict[str, Any] | None:
    """`first` and `second` are ids of players, or for some kinds teams."""
    who = gs.who(game.player_with_id(first))
    if kind in _AEGIS:
        return {"kind": "aegis", "name": "item_aegis", "how": _AEGIS[kind], **who}
    if kind == "GLYPH_USED":
        return {"kind": "glyph", "side": SIDE_OF_TEAM.get(first)}
    if kind == "SCAN_USED":
        return {"kind": "scan", "side": SIDE_OF_TEAM.get(value)}
    if game.facts.has_combat_log:  # which tells the rest, and more of it
        return None
    if kind == "ROSHAN_KILL":
        return {"kind": "roshan", "name": "npc_dota_roshan", "side": SIDE_OF_TEAM.get(first)}
    if kind == "MINIBOSS_KILL":
        return who | {
            "kind": "tormentor",
            "name": "npc_dota_miniboss",
            "side": SIDE_OF_TEAM.get(value),
        }
    if kind == "COURIER_LOST":  # old builds give a team in place of the killer
        side = _ENEMY.get(SIDE_OF_TEAM.get(second))
        return {"kind": "courier", "name": "npc_dota_courier", "side": side}
    return None

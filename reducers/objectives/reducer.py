"""What fell comes from the combat log. The Aegis, glyphs and scans come from the game's notices."""

from fnmatch import fnmatchcase
from typing import Any

import gem_stream as gs

from ..constants import SIDE_OF_TEAM, UNKNOWN_NAME
from . import aegis
from .tables import LOG, NOTICES, NUMBERS, TABLES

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


class Objectives(gs.Reducer):
    """Each building, Roshan, Tormentor and courier that fell, and each Aegis, glyph and scan.

    Each row of objectives is a moment of its kind. Glyphs and scans are minor, and the rest major.
    """

    selection = gs.Selection(
        combat="DEATH", target=list(_KINDS), messages="ChatEvent", looks_up=(gs.PLAYERS, aegis.ITEM)
    )
    ends_with_match = True
    view = ".views:ObjectivesView"
    tables = TABLES

    class State(gs.State):
        held: list[aegis.Held] = []

    def fold(self, state: State, batch: gs.Batch) -> None:
        super().fold(state, batch)
        if state.held:
            aegis.settle(state.aegis, state.held, batch.game)

    def on_gap(self, state: State, gap: gs.Gap, game: gs.Game) -> None:
        aegis.cross_gap(state.held, game)

    def on_combat(self, state: gs.State, death: gs.CombatEntry, game: gs.Game) -> None:
        state.objectives.add(time_s=game, **_from_death(death, game))

    def on_message(self, state: State, notice: gs.Message, game: gs.Game) -> None:
        if notice.is_parsed:
            kind = notice.fields["type"].removeprefix("CHAT_MESSAGE_")
            numbers = {name: notice.fields.get(name, 0) for name in NUMBERS}
            state.notices.add(time_s=game, before_s=game.before, type=kind, **numbers)
            if row := _from_notice(kind, game, *numbers.values()):
                state.objectives.add(time_s=game, **row)
            if kind in _AEGIS:
                aegis.take(state.aegis, state.held, numbers["playerid_1"], _AEGIS[kind], game)

    def result_basis(self, state: gs.State) -> object:
        return [each.version for each in state.tables.values()]

    def result(self, state: gs.State, match: gs.Match) -> gs.TableResult:
        no_log = [lack for lack in match.lacks(LOG) if lack.is_total]
        if len(state.notices) or not no_log:
            return self.tabulate(match, state.tables | {"objectives": _in_order(state.objectives)})
        # A source without a combat log may be stripped of its notices too.
        lacks = [lack for lack in match.lacks(NOTICES) if lack.is_total]
        why = f"{lacks[0] if lacks else 'no notice has come'}, and {no_log[0]}"
        warning = f"there is no table objectives, notices or aegis: {why}"
        misses = (gs.Miss(warning, no_log[0].cause, is_total=True),)
        return gs.TableResult(
            match=match, warnings=(warning,), lacks=(*lacks, *no_log), misses=misses
        )


def _in_order(objectives: gs.Rows) -> gs.Rows:
    """Within a packet, the notices come before the deaths."""
    rows, found = objectives.empty(), objectives.as_dicts()
    found.sort(key=lambda row: (row["time_s"] or 0, row["kind"] in _KINDS.values()))
    for number, row in enumerate(found, 1):
        rows.add(**row | {"objective": number})
    return rows


def _from_death(entry: gs.CombatEntry, game: gs.Game) -> dict[str, Any]:
    name, player = entry.target or "", game.source_of(entry)
    kind = next(kind for pattern, kind in _KINDS.items() if fnmatchcase(name, pattern))
    names = player.hero if player else None, entry.damage_source, entry.attacker
    killer = next((each for each in names if each and each != UNKNOWN_NAME), None)
    owner = _side_in(name) or SIDE_OF_TEAM.get(entry.details.get("target_team"))
    side = player.side if player else SIDE_OF_TEAM.get(entry.details.get("attacker_team"))
    side = _ENEMY.get(owner) if kind == "ancient" else side or _side_in(killer)
    how = "denied" if side and side == owner else None
    row = {"kind": kind, "name": name, "side": side, "slot": player, "killer": killer, "how": how}
    source = None if entry.damage_source == UNKNOWN_NAME else entry.damage_source
    return row | {"source": source, "timestamp": entry.details.get("timestamp")}


def _side_in(name: str | None) -> str | None:
    return "radiant" if "goodguys" in str(name) else "dire" if "badguys" in str(name) else None


def _from_notice(
    kind: str, game: gs.Game, value: int, first: int, second: int
) -> dict[str, Any] | None:
    """The notice's objective, if any. `first` and `second` are players' ids, or teams."""
    player = game.player_with_id(first)
    if kind in _AEGIS:
        return {"kind": "aegis", "name": "item_aegis", "how": _AEGIS[kind], "slot": player}
    if kind == "GLYPH_USED":
        return {"kind": "glyph", "side": SIDE_OF_TEAM.get(first)}
    if kind == "SCAN_USED":
        return {"kind": "scan", "side": SIDE_OF_TEAM.get(value)}
    if game.facts.has_combat_log:  # which tells the rest, and more of it
        return None
    if kind == "ROSHAN_KILL":
        return {"kind": "roshan", "name": "npc_dota_roshan", "side": SIDE_OF_TEAM.get(first)}
    if kind == "MINIBOSS_KILL":
        side = SIDE_OF_TEAM.get(value)
        return {"kind": "tormentor", "name": "npc_dota_miniboss", "side": side, "slot": player}
    if kind == "COURIER_LOST":  # old builds give a team in place of the killer
        side = _ENEMY.get(SIDE_OF_TEAM.get(second))
        return {"kind": "courier", "name": "npc_dota_courier", "side": side}
    return None

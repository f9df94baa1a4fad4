"""Runes: the entities say where each lay, and the game's notices who took it."""

import math

import msgspec

import gem_stream as gs

_RUNES = gs.Selection("CDOTA_Item_Rune")
_NOTICES = gs.Selection(messages="ChatEvent")
_TYPE = "m_iRuneType"
_NAMES = "double_damage haste illusion invisibility regeneration bounty arcane water wisdom shield"
_NAME_OF_TYPE = dict(enumerate(_NAMES.split()))
_FATES = {
    "CHAT_MESSAGE_RUNE_PICKUP": "taken",
    "CHAT_MESSAGE_RUNE_BOTTLE": "bottled",
    "CHAT_MESSAGE_RUNE_DENY": "denied",
}
_SAME_S = 0.25  # a rune's notice and its going are no further apart
_REACH = 400  # from a hero to a rune that it takes
_COLUMNS = {
    "time_s": gs.GameTime,
    "rune": str,
    "fate": str,
    "slot": int,
    "x": float,
    "y": float,
    "hero": str,
    "side": str,
    "used_s": gs.GameTime,
    "number": int,
}
_SPAWN_COLUMNS = {
    "time_s": gs.GameTime,
    "end_s": gs.GameTime,
    "rune": str,
    "x": float,
    "y": float,
    "spawn": int,
}


class Unpaired(msgspec.Struct):
    """A rune that has just gone, or a notice of one, until the other comes."""

    raw_s: float
    rune: str | None
    x: float | None  # of the rune, or of the notice's hero
    y: float | None
    number: int = 0  # a notice's row

    def distance(self, other: "Unpaired") -> float:
        return math.hypot((self.x or 0) - (other.x or 0), (self.y or 0) - (other.y or 0))


class RunesState(msgspec.Struct):
    runes: gs.Rows
    spawns: gs.Rows
    lying: dict[int, int] = {}  # each spawn's number, by its entity's handle
    bottled: dict[int, tuple[str | None, int]] = {}  # by slot: the rune, and its row
    gone: list[Unpaired] = []
    told: list[Unpaired] = []
    has_notices: bool = False


class RunesResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import RunesView

        return [RunesView(self)]


class Runes(gs.Reducer[RunesState, RunesResult]):
    selection = gs.Selection(
        _RUNES.classes,
        _TYPE,
        messages=_NOTICES.messages,
        must_match=False,
        looks_up=gs.HEROES,
        is_optional=True,
    )

    def start(self) -> RunesState:
        return RunesState(gs.Rows(_COLUMNS, "number"), gs.Rows(_SPAWN_COLUMNS, "spawn"))

    def on_create(self, state: RunesState, rune: gs.Entity, game: gs.Game) -> None:
        if rune.handle not in state.lying:
            state.lying[rune.handle] = spawn = len(state.spawns) + 1
            if rune.is_spawn and game.follows_long_wait:
                game.warn("runes are seen late, or missed: the replay's packets are far apart")
            time_s, name = game if rune.is_spawn else None, _name(rune.get(_TYPE))
            state.spawns.add(spawn=spawn, time_s=time_s, rune=name, x=rune.x, y=rune.y)

    def on_entity(self, state: RunesState, event: gs.EntityEvent, game: gs.Game) -> None:
        if isinstance(event, gs.Deleted) and (rune := game.entity(event)):
            name = _name(rune.get(_TYPE))
            state.spawns.update(spawn=state.lying.pop(rune.handle, None), end_s=game, rune=name)
            state.gone.append(Unpaired(game.raw_s or 0, name, rune.x, rune.y))
            _pair(state, game.raw_s or 0)

    def on_message(self, state: RunesState, notice: gs.Message, game: gs.Game) -> None:
        state.has_notices = True
        if not (fate := _FATES.get(notice.fields.get("type", ""))):
            return
        rune = _name(notice.fields.get("value", 0))
        player = game.player_with_id(notice.fields["playerid_1"])
        x, y = (player.x, player.y) if player and player.entity else (None, None)
        told = Unpaired(game.raw_s or 0, rune, x, y, number := len(state.runes) + 1)
        if player and fate == "taken" and _is_from_bottle(state, player.slot, told, game):
            state.runes.update(number=state.bottled.pop(player.slot)[1], used_s=game)
            return
        used_s = game if fate == "taken" else None
        row = {"time_s": game, "rune": rune, "fate": fate, "used_s": used_s}
        state.runes.add(number=number, **row, **gs.who(player))
        if player and fate == "bottled":
            state.bottled[player.slot] = rune, number
        state.told.append(told)
        _pair(state, game.raw_s or 0)

    def on_gap(self, state: RunesState, gap: gs.Gap) -> None:
        state.bottled.clear()

    def result(self, state: RunesState, match: gs.Match) -> RunesResult:
        runes = RunesResult.of(match, _NOTICES, runes=state.runes)
        if runes.by_name and not state.has_notices and len(state.spawns) > len(state.lying):
            why = "there is no table runes: the source has no notices of who took them"
            runes = RunesResult(match=match, warnings=(why,))
        return runes | RunesResult.of(match, _RUNES, rune_spawns=state.spawns)


def _name(rune_type: int | None) -> str | None:
    return None if rune_type is None else _NAME_OF_TYPE.get(rune_type, str(rune_type))


def _is_from_bottle(state: RunesState, slot: int, notice: Unpaired, game: gs.Game) -> bool:
    """A bottled rune gives a second notice when it is used, with no such rune by the hero."""
    if slot not in state.bottled or state.bottled[slot][0] != notice.rune:
        return False
    runes = [each for each in state.gone if notice.raw_s - each.raw_s <= _SAME_S]
    runes += (Unpaired(0, _name(e.get(_TYPE)), e.x, e.y) for e in game.entities(*_RUNES.classes))
    return not any(r.rune == notice.rune and notice.distance(r) <= _REACH for r in runes)


def _pair(state: RunesState, raw_s: float) -> None:
    """Bounty runes often go together, so a notice takes one by its hero, or else by its time."""
    state.gone = [each for each in state.gone if raw_s - each.raw_s <= _SAME_S]
    state.told = [each for each in state.told if raw_s - each.raw_s <= _SAME_S]
    pairs = [(told, gone) for told in state.told for gone in state.gone if told.rune == gone.rune]
    pairs.sort(key=lambda p: (min(p[0].distance(p[1]), _REACH), abs(p[0].raw_s - p[1].raw_s)))
    while pairs:
        told, gone = pairs[0]
        state.runes.update(number=told.number, x=gone.x, y=gone.y)
        pairs = [pair for pair in pairs if pair[0] is not told and pair[1] is not gone]

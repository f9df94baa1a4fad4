"""Each skill point that a player spent, and each spell or item that a hero used."""

from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec

import gem_stream as gs

from ..constants import UNKNOWN_NAME

_BUILD: dict[str, Any] = {
    "time_s": gs.GameTime,
    "slot": int,
    "ability": str,
    "level": int,
    "is_talent": bool,
    "hero": str,
    "side": str,
    "hero_level": int,
}
_CASTS: dict[str, Any] = {
    "time_s": gs.GameTime,
    "slot": int,
    "name": str,
    "is_item": bool,
    "target": str,
    "hero": str,
    "side": str,
    "target_slot": int,
    "timestamp": float,
}
_LISTS = "m_vecAbilities", "m_hAbilities"  # since patch 7.38, and before
_LEVELS = gs.Selection(("*DOTA_Ability*", "CDOTABaseAbility"), "m_iLevel", must_match=False)
_SKILLS = gs.Selection(
    gs.HEROES.classes, (*_LISTS, "m_iAbilityPoints", "m_iCurrentLevel"), must_match=False
)
_USES = gs.Selection(combat=("ABILITY", "ITEM"))
_MOST_LEVELS = 30


class AbilitiesResult(gs.TableResult, frozen=True, kw_only=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import AbilitiesView

        return [AbilitiesView(self)] if "ability_build" in self.by_name else []


class AbilitiesState(msgspec.Struct):
    build: gs.Rows
    casts: gs.Rows


class Raised(NamedTuple):
    """In this order, what a point was spent on comes before what only rose along with it."""

    level: int
    is_hidden: bool
    position: int
    name: str | None

    @property
    def is_talent(self) -> bool:
        name = self.name or ""
        return name.startswith("special_bonus_") and name != "special_bonus_attributes"


class Abilities(gs.Reducer[AbilitiesState, AbilitiesResult]):
    """Skill builds, and the spells and items used."""

    selection = gs.Selection(
        _LEVELS.classes,
        _LEVELS.fields,
        _USES.combat,
        must_match=False,
        looks_up=(gs.OWNERS, _SKILLS, gs.Selection(_LEVELS.classes, "m_bHidden", must_match=False)),
        is_optional=True,
    )

    def start(self) -> AbilitiesState:
        return AbilitiesState(gs.Rows(_BUILD), gs.Rows(_CASTS))

    def fold(self, state: AbilitiesState, batch: gs.Batch) -> None:
        entities = batch.entities
        # A new ability's level is no choice: it is an illusion's, a creep's, a gift or a theft.
        may_rise = entities.change == gs.Change.UPDATED.value
        may_rise |= batch.is_keyframe & (entities.step == 0)
        events = zip(
            entities.step[may_rise].tolist(), entities.index[may_rise].tolist(), strict=True
        )
        for step, of_step in groupby(events, itemgetter(0)):
            _add_points(state.build, batch.game.at(step), [index for _, index in of_step])
        if len(batch.combat.step):
            _add_casts(state.casts, batch)

    def result(self, state: AbilitiesState, match: gs.Match) -> AbilitiesResult:
        build = AbilitiesResult.of(match, _LEVELS, _SKILLS, ability_build=state.build)
        casts = AbilitiesResult.of(match, _USES, casts=state.casts)
        if match.tick is not None and not match.header.schema.class_mask(*_LEVELS.classes).any():
            why = "there is no table ability_build: the replay has no abilities"
            build = AbilitiesResult(match=match, warnings=(why,))
        return build | casts


def _add_points(rows: gs.Rows, game: gs.Game, indexes: list[int]) -> None:
    abilities = filter(None, map(game.entity, dict.fromkeys(indexes)))
    risen = {each: levels for each in abilities if (levels := _gained(each))}
    if risen and game.follows_long_wait:
        game.warn("skill points may be missing, late or out of order: packets are far apart")
    owners = {owner and owner.slot for owner in (each.owner for each in risen)}
    for player in game.players:
        if risen and owners & {None, player.slot} and (hero := player.entity):
            for each in _chosen(hero, risen):
                row = {"ability": each.name, "level": each.level, "is_talent": each.is_talent}
                level = hero.get("m_iCurrentLevel")
                rows.add(time_s=game, hero_level=level, **row, **gs.who(player))


def _gained(ability: gs.Entity) -> range:
    """The levels that it reached in this step."""
    earlier = ability.before
    before, now = earlier.get("m_iLevel") if earlier else None, ability.get("m_iLevel")
    if before is None or now is None or not 0 <= before < now <= _MOST_LEVELS:
        return range(0)
    return range(before + 1, now + 1)


def _chosen(hero: gs.Entity, risen: dict[gs.Entity, range]) -> list[Raised]:
    """One point may raise several abilities, such as Shadow Fiend's razes, and some need none.

    The hero's abilities are taken out of `risen`.
    """
    handles = hero.array(_LISTS[0]) or hero.array(_LISTS[1])
    if not (own := [each for each in risen if each.handle in handles]):
        return []
    raised = sorted(
        Raised(level, bool(each.get("m_bHidden")), handles.index(each.handle), each.name)
        for each in own
        for level in risen.pop(each)
    )
    skills = [each for each in raised if not each.is_talent]
    return skills[: _points_spent(hero)] + [each for each in raised if each.is_talent]


def _points_spent(hero: gs.Entity) -> int:
    """In this step. Without the hero's count of points, we take it to be one."""
    fields = "m_iAbilityPoints", "m_iCurrentLevel"
    values: list[Any] = [
        each and each.get(field) for each in (hero.before, hero) for field in fields
    ]
    if None in values:
        return 1
    points_before, level_before, points, level = values
    return max(int(points_before - points + level - level_before), 0)


def _add_casts(rows: gs.Rows, batch: gs.Batch) -> None:
    combat, slots = batch.combat, gs.slots_of(batch, "attacker")
    keep, players = slots >= 0, {player.slot: player for player in batch.facts.players}
    casters = [players[slot] for slot in slots[keep].tolist()]
    targets = gs.slots_of(batch, "target")[keep].tolist()
    rows.extend(
        time_s=batch.steps.raw_s[combat.step[keep]],
        slot=slots[keep],
        name=_names(batch, combat.inflictor[keep].tolist()),
        is_item=combat.type[keep] == gs.CombatType.ITEM.value,
        target=_names(batch, combat.target[keep].tolist()),
        hero=[player.hero for player in casters],
        side=[player.side for player in casters],
        target_slot=[None if slot < 0 else slot for slot in targets],
        timestamp=combat.timestamp[keep].astype(float),
    )


def _names(batch: gs.Batch, numbers: list[int]) -> list[str | None]:
    names = (None if number < 0 else batch.combat_names[number] for number in numbers)
    return [None if name == UNKNOWN_NAME else name for name in names]

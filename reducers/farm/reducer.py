"""Each creep that a player finished, with its bounty and its camp."""

from enum import IntEnum

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..income.reducer import GoldReason
from ..landmarks.camps import BOXES, HOME, NEUTRAL, SPAWNER, camp_of
from .matching import bounties, camps_of

Mask = NDArray[np.bool_]

_LIFE = "m_lifeState"
_BOUNTIES = [GoldReason.CREEP_KILL, GoldReason.NEUTRAL_KILL, GoldReason.SUMMON_KILL]
_NO_CREEPS = (
    "npc_dota_hero_*", "*guys_tower*", "*_rax_*", "*guys_fort", "*guys_fillers", "*guys_healers",
    "npc_dota_observer_wards", "npc_dota_sentry_wards", "*courier*", "npc_dota_roshan",
    "npc_dota_miniboss",
)  # fmt: skip
_CAMPS = (
    gs.Selection(NEUTRAL, (_LIFE, HOME), must_match=False, positions=False),
    gs.Selection(SPAWNER, (), must_match=False),
)
_ENTRY = {"player": int, "timestamp": float}
_PLACE = {"raw_s": float, "x": float, "y": float}
_ABOUT = """A row for each creep that a player finished, also with a summon or an illusion.

unit: the creep's name.
kind: lane, with siege creeps; neutral; deny, for any unit of the player's own side; or other, for
    an enemy's summon or converted creep.
gold: its bounty in the combat log, and 0 for a deny. Null where the log has none or does not tell
    which. Gold from an ability, such as a Hand of Midas or a flagbearer's share, is not in it.
x, y: where the player's hero stood, which is not where a distant summon made the kill.
camp: for a neutral, its camp's name in landmarks. Null if the creeps' entities do not tell, or if
    the camps have no names.

Heroes, buildings, wards, couriers, Roshan and Tormentors are no creeps.

The combat log names no entity, so a kill gets the camp of the neutral that died at that moment. If
neutrals of several camps died in one packet, it has a camp only if the hero itself struck, and just
one of those camps is within 2,000 units of it.
"""


class Kind(IntEnum):
    LANE, NEUTRAL, DENY, OTHER = range(4)


def _rows(columns: dict[str, type], *key: str) -> gs.Rows:
    return msgspec.field(default_factory=lambda: gs.Rows(columns, key))


class Farm(gs.Reducer):
    """Who finished which creep, where, and for how much gold.

    `gs.charts.farm_route` draws a player's route.
    """

    selection = gs.Selection(
        combat=("DEATH", "GOLD", "DAMAGE"), looks_up=(gs.HEROES, BOXES, *_CAMPS)
    )
    ends_with_match = True
    view = ".views:FarmView"
    tables = {
        "farm": gs.Rows(
            {"time_s": gs.GameTime, "slot": gs.Slot, "unit": str, "kind": Kind, "gold": int}
            | {"x": float, "y": float, "camp": str},
            needs=gs.Selection(combat=("DEATH", "GOLD")),
            without={gs.Selection(looks_up=_CAMPS): "the farm has no camps"},
            about=_ABOUT,
        )
    }

    class State(gs.State):
        """A kill's three records may come in different batches, so `result` pairs them."""

        kills: gs.Rows = _rows(_ENTRY | _PLACE | {"unit": str, "kind": int, "by_hero": bool})
        pay: gs.Rows = _rows(_ENTRY | {"gold": int})
        dead: gs.Rows = _rows({"raw_s": float, "home": int})  # neutrals; a home is a spawner
        homes: gs.Rows = _rows({"home": int, "x": float, "y": float, "name": str}, "home")

    def fold(self, state: State, batch: gs.Batch) -> None:
        if len(batch.combat.step):
            _note_kills(state, batch)
            _note_bounties(state, batch)
        _note_dead_neutrals(state, batch)

    def result_basis(self, state: State) -> object:
        return [each.version for each in (state.kills, state.pay, state.dead, state.homes)]

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        kills, farm = state.kills, state.farm.empty()
        kinds = kills.numbers("kind").astype(int)
        camps, untold = camps_of(kills, kinds == Kind.NEUTRAL, state.dead, state.homes)
        farm.extend(
            time_s=kills.numbers("raw_s"),
            slot=kills.numbers("player").astype(int),
            unit=kills.names("unit"),
            kind=kinds,
            gold=np.where(kinds == Kind.DENY, 0, bounties(kills, kinds != Kind.DENY, state.pay)),
            x=kills.numbers("x"),
            y=kills.numbers("y"),
            camp=camps,
        )
        why = "neutrals of several camps died at once"
        miss = gs.Miss(f"some kills in the farm have no camp: {why}", why, ("the farm's camps",))
        return self.tabulate(match, {"farm": farm}, [miss] if untold else [])


def _timestamps(batch: gs.Batch) -> NDArray[np.float64]:
    """By entry. One that states no time has that of its packet."""
    stated = batch.combat.timestamp
    return np.where(np.isnan(stated), batch.steps.raw_s[batch.combat.step], stated)


def _note_kills(state: Farm.State, batch: gs.Batch) -> None:
    combat, slots, units = batch.combat, gs.slots_of(batch, "source"), gs.names_of(batch, "target")
    is_kill = (combat.type == gs.CombatType.DEATH.value) & (slots >= 0) & ~_has_expired(batch)
    kills = (is_kill & ~units.fits(*_NO_CREEPS)).nonzero()[0]
    if len(kills):
        steps, slots, units = combat.step[kills], slots[kills], units[kills]
        is_owned = gs.names_of(batch, "target_source")[kills].fits("npc_dota_hero_*")
        x, y = batch.game.places(steps, batch.game.hero_indexes(slots)).T
        when = {"raw_s": batch.steps.raw_s[steps], "timestamp": _timestamps(batch)[kills]}
        kinds = _kinds(units, combat.target_team[kills], is_owned, slots < gs.SLOTS // 2)
        by_hero = gs.slots_of(batch, "attacker")[kills] == slots
        state.kills.extend(player=slots, unit=units, kind=kinds, x=x, y=y, by_hero=by_hero, **when)


def _has_expired(batch: gs.Batch) -> Mask:
    """By entry: whether it is the death of a summon that ran out, which is its own attacker.

    One that a summon of the same name denies reads alike, but its step has the fatal attack too.
    """
    combat, inflictors = batch.combat, gs.names_of(batch, "inflictor")
    is_own = (combat.attacker == combat.target) & (combat.target_source == combat.damage_source)
    deaths: Mask = is_own & (combat.type == gs.CombatType.DEATH.value)
    is_fatal = is_own & (combat.type == gs.CombatType.DAMAGE.value) & (combat.health == 0)
    blows = is_fatal.nonzero()[0]
    for blow in blows[~inflictors[blows].fits("?*")]:  # with an inflictor, it blew itself up
        same = deaths & (combat.step == combat.step[blow]) & (combat.target == combat.target[blow])
        deaths[same.nonzero()[0][:1]] = False
    return deaths


def _kinds(
    units: gs.Names, teams: NDArray[np.int32], is_owned: Mask, by_radiant: Mask
) -> NDArray[np.int64]:
    """As on the scoreboard, it is a deny to finish any unit of one's own side, a summon too."""
    good, bad = (
        ~is_owned & units.fits(f"npc_dota_creep_{guys}_*", f"npc_dota_{guys}_siege*")
        for guys in ("goodguys", "badguys")
    )
    is_ally = np.where(by_radiant, good | (teams == gs.RADIANT), bad | (teams == gs.DIRE))
    tests = is_ally, good | bad, ~is_owned & units.fits("npc_dota_neutral_*")
    return np.select(tests, (Kind.DENY, Kind.LANE, Kind.NEUTRAL), Kind.OTHER)


def _note_bounties(state: Farm.State, batch: gs.Batch) -> None:
    combat, paid = batch.combat, gs.slots_of(batch, "target")
    is_bounty = (combat.type == gs.CombatType.GOLD.value) & np.isin(combat.gold_reason, _BOUNTIES)
    state.pay.extend(is_bounty, player=paid, timestamp=_timestamps(batch), gold=combat.value)


def _note_dead_neutrals(state: Farm.State, batch: gs.Batch) -> None:
    """The log names no entity, but a creep's entity names its spawner."""
    lives = batch.game.changes(_LIFE)
    died = lives.take((lives.before == 0) & (lives.after > 0))
    if not len(died.step):
        return
    homes = batch.game.read(HOME, died.step, died.index)[:, 0]
    is_neutral = ~np.isnan(homes)
    state.dead.extend(is_neutral, raw_s=batch.steps.raw_s[died.step], home=homes)
    for home, step in zip(
        homes[is_neutral].astype(int).tolist(), died.step[is_neutral], strict=True
    ):
        if home not in state.homes and (spawner := (game := batch.game.at(step)).by_handle(home)):
            name = camp_of(spawner, game).get("name")
            state.homes.add(home=home, x=spawner.x, y=spawner.y, name=name)

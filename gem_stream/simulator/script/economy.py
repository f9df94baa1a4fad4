"""Every change to the players' gold and experience, at rates near those of league matches."""

import random
from collections.abc import Iterator

from gem_stream.simulator.script.contents import (
    SPAWN,
    STARTING_GOLD,
    Death,
    Entry,
    Hero,
    Script,
    at,
)

# The ledger's columns, and the field that each is sent in.
SOURCES = {
    "hero_kill_gold": "m_iHeroKillGold", "creep_kill_gold": "m_iCreepKillGold",
    "neutral_kill_gold": "m_iNeutralKillGold", "income_gold": "m_iIncomeGold",
    "building_gold": "m_iBuildingGold", "roshan_gold": "m_iRoshanGold",
    "bounty_gold": "m_iBountyGold", "ward_kill_gold": "m_iWardKillGold",
    "courier_gold": "m_iCourierGold", "ability_gold": "m_iAbilityGold",
    "comeback_gold": "m_iComebackGold", "creep_deny_gold": "m_iCreepDenyGold",
    "other_gold": "m_iOtherGold",
}  # fmt: skip
COLUMNS = {
    "net_worth": "m_iNetWorth", "earned_gold": "m_iTotalEarnedGold", "xp": "m_iTotalEarnedXP",
    "last_hits": "m_iLastHitCount", "denies": "m_iDenyCount", **SOURCES,
    "shared_gold": "m_iSharedGold", "gold_lost_to_death": "m_iGoldLostToDeath",
    "gold_spent_on_items": "m_iGoldSpentOnItems",
    "gold_spent_on_consumables": "m_iGoldSpentOnConsumables",
    "gold_spent_on_buybacks": "m_iGoldSpentOnBuybacks",
    "gold_spent_on_support": "m_iGoldSpentOnSupport",
}  # fmt: skip
OUTGOINGS = [
    "gold_lost_to_death", "gold_spent_on_items", "gold_spent_on_consumables",
    "gold_spent_on_buybacks",
]  # fmt: skip

_INCOME_STEPS = 9  # a gold piece each: 100 a minute
_ITEMS = {
    "item_magic_wand": 450, "item_boots": 500, "item_ogre_axe": 1000, "item_mithril_hammer": 1600,
    "item_blink": 2250,
}  # fmt: skip
_TELEPORT_GOLD, _WARD_GOLD = 100, 50
# Column, first second, seconds between, gold each, and whether the whole side gets it.
_OTHER_INCOME = [
    ("bounty_gold", 2, 90, 40, True),
    ("building_gold", 560, 190, 120, True),
    ("roshan_gold", 440, 700, 150, True),
    ("courier_gold", 280, 600, 45, True),
    ("ward_kill_gold", 190, 100, 110, False),
    ("ability_gold", 350, 150, 160, False),
    ("creep_deny_gold", 130, 300, 8, False),
    ("other_gold", 230, 240, 25, False),
]


def settle_economy(rng: random.Random, script: Script, farmed: list[Entry]) -> list[Entry]:
    """Put everything in order, and add what depends on the gold that a player has."""
    planned = [*farmed, *_other_income(rng, script)]
    for hero in script.heroes:
        planned += _routine(hero, script.end)
    for death in script.deaths:
        planned += [] if death.downtime.reincarnates else _bounties(rng, script.heroes, death)
    planned.sort(key=lambda entry: entry.step)
    balances = [_PlayerGold(rng) for _ in script.heroes]
    return [settled for entry in planned for settled in balances[entry.slot].settle(entry)]


def _routine(hero: Hero, end: int) -> Iterator[Entry]:
    yield Entry(
        SPAWN + at(2) + hero.slot, hero.slot, {"gold_spent_on_consumables": 90}, "item_tango"
    )
    for step in range(_INCOME_STEPS, end, _INCOME_STEPS):
        yield Entry(step, hero.slot, {"income_gold": 1})
    for teleport in hero.teleports:
        cost = {"gold_spent_on_consumables": _TELEPORT_GOLD}
        yield Entry(teleport.step, hero.slot, cost, "item_tpscroll")
    for step in range(at(75) + hero.slot, 0 if hero.is_core else end, at(100)):
        cost = {"gold_spent_on_consumables": _WARD_GOLD, "gold_spent_on_support": _WARD_GOLD}
        yield Entry(step, hero.slot, cost, "item_ward_sentry")


def _other_income(rng: random.Random, script: Script) -> Iterator[Entry]:
    # Gold on and beside a minute's step shows a reader that is one packet early or late.
    yield Entry(script.sample_step(0), rng.randrange(10), {"ward_kill_gold": 100})
    yield Entry(script.sample_step(0) - 1, rng.randrange(10), {"ward_kill_gold": 100})
    yield Entry(script.sample_step(60), rng.randrange(10), {"other_gold": 7})
    yield Entry(script.sample_step(60) + 1, rng.randrange(10), {"other_gold": 11})
    for column, first_s, every_s, gold, is_shared in _OTHER_INCOME:
        for step in range(at(first_s), script.end, at(every_s)):
            lucky = rng.choice(script.heroes)
            for hero in script.heroes:
                if hero is lucky or (is_shared and hero.team == lucky.team):
                    yield Entry(step, hero.slot, {column: gold})


def _bounties(rng: random.Random, heroes: list[Hero], death: Death) -> Iterator[Entry]:
    step, killer = death.downtime.step, heroes[death.killer]
    late = step // at(60)
    helper = rng.choice([h for h in heroes if h.team == killer.team and h is not killer])
    gold = rng.randint(130, 200) + 9 * late
    yield Entry(step, death.victim, {"gold_lost_to_death": 20 + 12 * late})
    kill = {"hero_kill_gold": gold, "comeback_gold": rng.randrange(25), "xp": 110 + 25 * late}
    yield Entry(step, killer.slot, kill)
    assist = {"hero_kill_gold": gold // 2, "shared_gold": gold // 2, "xp": 60 + 15 * late}
    yield Entry(step, helper.slot, assist)


class _PlayerGold:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._gold = STARTING_GOLD
        self._wanted = "item_magic_wand"

    def settle(self, entry: Entry) -> Iterator[Entry]:
        """The entry with its totals, cut to the gold that the player has; then any purchase."""
        changes = {
            column: min(amount, self._gold) if column in OUTGOINGS else amount
            for column, amount in entry.changes.items()
        }
        earned = sum(amount for column, amount in changes.items() if column in SOURCES)
        gone = sum(amount for column, amount in changes.items() if column in OUTGOINGS)
        self._gold += earned - gone
        changes |= {"earned_gold": earned, "net_worth": earned - gone}
        yield entry._replace(changes={column: by for column, by in changes.items() if by})
        if self._gold >= _ITEMS[self._wanted] + 2 * _TELEPORT_GOLD:
            price = _ITEMS[self._wanted]
            self._gold -= price
            yield Entry(entry.step, entry.slot, {"gold_spent_on_items": price}, self._wanted)
            self._wanted = self._rng.choice(list(_ITEMS))

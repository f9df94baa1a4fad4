"""The players' gold and experience: the income that no other topic brings, and all the totals.

Every source of gold occurs. A test holds the mean farm at 10:00 and 30:00 to within 35% of that of
200 real matches.
"""

from collections import Counter
from collections.abc import Iterator

from gem_stream.simulator.hero import Hero
from gem_stream.simulator.script import STARTING_GOLD, Entry
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import SPAWN, at
from gem_stream.simulator.topic import Row, Topic, Truth, player
from gem_stream.simulator.topics.creeps import BOUNTIES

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

# The columns that the combat log tells of, with the number and the name of each one's reason.
_GOLD_REASONS = {
    "other_gold": (0, "other"), "gold_lost_to_death": (1, "death"),
    "building_gold": (11, "building"), "hero_kill_gold": (12, "hero_kill"),
    "creep_kill_gold": (13, "creep_kill"), "neutral_kill_gold": (14, "neutral_kill"),
    "roshan_gold": (15, "roshan"), "courier_gold": (16, "courier"),
    "bounty_gold": (17, "bounty_rune"), "ability_gold": (19, "ability"),
    "ward_kill_gold": (20, "ward_kill"),
}  # fmt: skip
_LOGGED_BY_CREEPS = {reason for _, reason in BOUNTIES.values()}
# Experience has the reason of the gold that comes with it. Without any, it is from a creep.
_XP_REASONS = {"hero_kill_gold": (1, "hero_kill"), "roshan_gold": (3, "roshan")}
_XP_FOR_CREEP = (2, "creep_kill")
_INCOME_STEPS = 9  # a gold piece each: 100 a minute
_PERFECT_LANE_GOLD = 4948
_DEAREST_MINUTE = 45
# Column, first second, seconds between, and gold.
_WINDFALLS = [("ability_gold", 350, 150, 160), ("creep_deny_gold", 130, 300, 8)]
# A heavy match has this many more small gains a minute, for a real one's count of entries.
_SMALL_GAINS = {"xp": 21, "other_gold": 13}


def cost_minute(step: int) -> int:
    """The minute by which a death is priced. It stops rising, so that supports can pay."""
    return min(max(step // at(60), 0), _DEAREST_MINUTE)


def gold_change(entry: Entry) -> int:
    """What the entry does to the gold that a player can spend."""
    spent = sum(amount for column, amount in entry.changes.items() if column in OUTGOINGS)
    return entry.changes.get("earned_gold", 0) - spent


class Economy(Topic):
    def plan(self) -> None:
        rng, script = self.rng, self.script
        for hero in script.heroes:
            for step in range(_INCOME_STEPS, script.end, _INCOME_STEPS):
                script.book(step, hero, income_gold=1)
        # Gold on and beside a minute's step shows a reader that is one packet early or late.
        for second, offset, gold in [(0, 0, 100), (0, -1, 100), (60, 0, 7), (60, 1, 11)]:
            step = script.sample_step(second) + offset
            script.book(step, rng.choice(script.heroes), other_gold=gold)
        for column, first_s, every_s, gold in _WINDFALLS:
            for step in range(at(first_s), script.end, at(every_s)):
                script.book(step, rng.choice(script.heroes), **{column: gold})
        for column, a_minute in _SMALL_GAINS.items() if script.is_heavy else ():
            for step in rng.sample(range(1, script.end), a_minute * script.minutes):
                script.book(step, rng.choice(script.heroes), **{column: rng.randint(1, 20)})
        for entries in script.entries:
            entries.sort(key=lambda entry: entry.step)
            for entry in entries:
                if earned := sum(by for column, by in entry.changes.items() if column in SOURCES):
                    entry.changes["earned_gold"] = earned
                if change := gold_change(entry):
                    entry.changes["net_worth"] = change

    def write(self, stage: Stage) -> None:
        for hero in self.script.heroes:
            totals = Counter(net_worth=STARTING_GOLD, gold=STARTING_GOLD)
            purse = {"m_iNetWorth": STARTING_GOLD, "m_iUnreliableGold": STARTING_GOLD}
            stage.at(SPAWN, stage.match.set_ledger, hero.slot, **purse)
            for entry in self.script.entries[hero.slot]:
                stage.at(entry.step, _write_entry, stage, hero, totals, entry)
            for step, (reason, _), gold in self._logged_gold(hero):
                if reason not in _LOGGED_BY_CREEPS:
                    stage.log(step, "GOLD", target=hero.name, value=gold, gold_reason=reason)
            for step, (reason, _), xp in self._logged_xp(hero):
                stage.log(step, "XP", target=hero.name, value=xp, xp_reason=reason)

    def _logged_gold(self, hero: Hero) -> Iterator[tuple[int, tuple[int, str], int]]:
        yield SPAWN, _GOLD_REASONS["other_gold"], STARTING_GOLD
        for step, changes in self.script.entries[hero.slot]:
            for column, gold in changes.items():
                if column in _GOLD_REASONS:
                    yield step, _GOLD_REASONS[column], -gold if column in OUTGOINGS else gold

    def _logged_xp(self, hero: Hero) -> Iterator[tuple[int, tuple[int, str], int]]:
        for step, changes in self.script.entries[hero.slot]:
            if "xp" in changes:
                reasons = (_XP_REASONS[column] for column in changes if column in _XP_REASONS)
                yield step, next(reasons, _XP_FOR_CREEP), changes["xp"]

    def add_truth(self, truth: Truth) -> None:
        tables, heroes = truth["tables"], self.script.heroes
        *minutes, totals = zip(*map(self._readings, heroes), strict=True)
        tables["ledger"] = [
            {"minute": minute, **row} for minute, rows in enumerate(minutes) for row in rows
        ]
        tables["totals"] = list(totals)
        tables["lane_efficiency"] = [
            {"slot": row["slot"], "hero": row["hero"]}
            | {"lane_efficiency_pct": row["earned_gold"] * 100 // _PERFECT_LANE_GOLD}
            for row in tables["ledger"]
            if row["minute"] == 10
        ]
        for name, logged in (("gold_reasons", self._logged_gold), ("xp_reasons", self._logged_xp)):
            sums: Counter[tuple[Hero, tuple[int, str]]] = Counter()
            for hero in heroes:
                for _, reason, amount in logged(hero):
                    sums[hero, reason] += amount
            tables[name] = [
                {**player(hero), "reason": reason, "amount": amount, "reason_id": number}
                for (hero, (number, reason)), amount in sums.items()
            ]

    def _readings(self, hero: Hero) -> Iterator[Row]:
        """The player's totals at each minute, and then at the end."""
        script = self.script
        totals = dict.fromkeys(COLUMNS, 0) | {"net_worth": STARTING_GOLD}
        waiting = script.entries[hero.slot][::-1]
        minutes = [script.sample_step(60 * minute) for minute in range(script.minutes + 1)]
        for last_step in [*minutes, script.end]:
            while waiting and waiting[-1].step <= last_step:
                for column, change in waiting.pop().changes.items():
                    totals[column] += change
            yield {"slot": hero.slot, "hero": hero.name, **totals}


def _write_entry(stage: Stage, hero: Hero, totals: Counter[str], entry: Entry) -> None:
    fields = {}
    for column, change in entry.changes.items():
        totals[column] += change
        fields[COLUMNS[column]] = totals[column]
    if change := gold_change(entry):
        totals["gold"] += change
        fields["m_iUnreliableGold"] = totals["gold"]
    stage.match.set_ledger(hero.slot, **fields)
    if "xp" in entry.changes:
        stage.set(stage.entity(hero), {"m_iCurrentXP": totals["xp"]})

"""Writes a script as a replay, step by step: the draft, the spawn, and then the match."""

from collections import Counter
from collections.abc import Callable

from gem_stream.simulator.background import Background
from gem_stream.simulator.match import Match
from gem_stream.simulator.movement import Movement
from gem_stream.simulator.schedule import Schedule
from gem_stream.simulator.script.contents import (
    SPAWN,
    STARTING_GOLD,
    STEPS_PER_SECOND,
    Entry,
    Script,
    at,
)
from gem_stream.simulator.script.economy import COLUMNS, OUTGOINGS, SOURCES
from gem_stream.simulator.unit_events import HERO_HEALTH, UnitEvents
from gem_stream.simulator.writer import TICKS_PER_PACKET

_AFTERMATH_S = 3
_GOLD_REASONS = {
    "gold_lost_to_death": 1, "building_gold": 11, "hero_kill_gold": 12, "creep_kill_gold": 13,
    "neutral_kill_gold": 14, "roshan_gold": 15, "courier_gold": 16, "bounty_gold": 17,
    "ability_gold": 19, "ward_kill_gold": 20,
}  # fmt: skip
_XP_FOR_HERO, _XP_FOR_CREEP = 1, 2


class ScriptWriter:
    def __init__(self, script: Script, background: Background) -> None:
        self.script, self.background, self.writer = script, background, background.writer
        hero_ids = [hero.hero_id for hero in script.heroes]
        self.match = Match(
            self.writer,
            hero_ids,
            drafting=True,
            coach_row=script.coach_row,
            match_id=script.match_id,
        )
        self.schedule, self.movement = Schedule(), Movement(self.writer)
        self.unit_events = UnitEvents(script, self.match, background, self.movement, self.schedule)
        self.names = [hero.name for hero in script.heroes]
        self.totals = [Counter(net_worth=STARTING_GOLD, gold=STARTING_GOLD) for _ in self.names]

    def write(self, progress: Callable[[float], None]) -> None:
        script = self.script
        self._draft()
        self._spawn()
        self._schedule_script()
        for step in range(SPAWN, script.end + 1):
            self.schedule.run(step)
            self.movement.move(step)
            self.background.animate()
            if step == script.pause.step:
                self.match.pause(script.pause.seconds)
            self.match.advance()
            if step % at(10) == 0:
                progress((step - SPAWN) / (script.end - SPAWN))
        self.match.run(_AFTERMATH_S)
        self.writer.finish()

    def _schedule_script(self) -> None:
        self.schedule.add(0, self.match.horn)
        self.unit_events.schedule_all()
        for entry in self.script.entries:
            self.schedule.add(entry.step, self._entry, entry)
        self.schedule.add(self.script.end, self.match.end, self.script.winner)

    def _draft(self) -> None:
        draft, match = self.script.draft, self.match
        match.set_rules(m_iActiveTeam=draft[0].team, m_iStartingTeam=draft[0].team)
        next_teams = [step.team for step in draft[1:]] + [0]
        for (step, is_pick, team, hero_id), next_team in zip(draft, next_teams, strict=True):
            while self.writer.tick < step * TICKS_PER_PACKET:
                match.advance()
            match.draft(is_pick, team, hero_id, next_team)
        match.run(2)
        while self.writer.net_tick // TICKS_PER_PACKET % STEPS_PER_SECOND != self.script.horn_phase:
            match.advance()

    def _spawn(self) -> None:
        self.match.pre_game()
        for hero in self.script.heroes:
            entity = self.match.heroes[hero.slot]
            self.background.add_hero(entity, hero.slot)
            self.writer.update(entity, {"m_iHealth": HERO_HEALTH, "m_iMaxHealth": HERO_HEALTH})
            self.movement.add(entity, SPAWN, hero.track)
            self.match.set_ledger(hero.slot, m_iNetWorth=STARTING_GOLD)
            self.match.set_ledger(hero.slot, m_iUnreliableGold=STARTING_GOLD)

    def _entry(self, entry: Entry) -> None:
        totals, name = self.totals[entry.slot], self.names[entry.slot]
        fields = {}
        for column, change in entry.changes.items():
            totals[column] += change
            fields[COLUMNS[column]] = totals[column]
            if column in SOURCES or column in OUTGOINGS:
                signed = change if column in SOURCES else -change
                totals["gold"] += signed
                fields["m_iUnreliableGold"] = totals["gold"]
                if reason := _GOLD_REASONS.get(column):
                    self.writer.combat("GOLD", target=name, value=signed, gold_reason=reason)
        if fields:
            self.match.set_ledger(entry.slot, **fields)
        if xp := entry.changes.get("xp"):
            reason = _XP_FOR_HERO if "hero_kill_gold" in entry.changes else _XP_FOR_CREEP
            self.writer.combat("XP", target=name, value=xp, xp_reason=reason)
            self.writer.update(self.match.heroes[entry.slot], {"m_iCurrentXP": totals["xp"]})
        if entry.item:
            self.writer.combat("PURCHASE", target=name, value=entry.item)

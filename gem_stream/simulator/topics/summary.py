"""The two messages that follow the Ancient's fall: Valve's scoreboard, and the match's metadata."""

from collections import Counter
from collections.abc import Iterable

from gem_stream.simulator.clubs import account_of, club_of
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.match import CAPTAINS_MODE, PRE_GAME_S
from gem_stream.simulator.script import STARTING_GOLD, score_of
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import DIRE, RADIANT, SIDES, TEAMS, at
from gem_stream.simulator.topic import Row, Topic
from gem_stream.simulator.topics.buildings import BARRACKS, TOWERS
from gem_stream.simulator.topics.clock import start_time
from gem_stream.simulator.topics.economy import gold_change
from gem_stream.simulator.topics.items import CELLS, ITEM_IDS
from gem_stream.simulator.topics.players import LEAGUE_ID
from gem_stream.simulator.topics.scoreboard import final_figures, final_items

_DELAY = at(1.4)
_PRACTICE_LOBBY = 1  # which league matches are played in
# The places of `item_0` to `item_9`.
_ITEM_INDEXES = [*CELLS["inventory"], *CELLS["backpack"], *CELLS["neutral"]]


class Summary(Topic):
    def write(self, stage: Stage) -> None:
        step, message = self.script.end + _DELAY, stage.writer.message
        teams = [
            {"dota_team": team, "players": list(map(self._history, self.script.team(team)))}
            for team in TEAMS
        ]
        metadata = {"version": 1, "match_id": self.script.match_id, "metadata": {"teams": teams}}
        stage.late(step, message, "MatchMetadata", **metadata)
        stage.late(step, message, "MatchDetails", **self._details())

    def _details(self) -> Row:
        script = self.script
        details: Row = {
            "match_id": script.match_id,
            "starttime": start_time(script),
            "duration": script.end // at(1),
            "pre_game_duration": PRE_GAME_S,
            "first_blood_time": max(script.deaths[0].step // at(1), 0),
            "game_mode": CAPTAINS_MODE,
            "lobby_type": _PRACTICE_LOBBY,
            "leagueid": LEAGUE_ID,
            "human_players": len(script.heroes),
            "match_outcome": script.winner,
            "tower_status": [self._standing(team, TOWERS) for team in TEAMS],
            "barracks_status": [self._standing(team, BARRACKS) for team in TEAMS],
            "picks_bans": [
                {"is_pick": is_pick, "team": team - RADIANT, "hero_id": hero_id}
                for _, is_pick, team, hero_id in script.draft
            ],
            "players": list(map(self._result, script.heroes)),
        }
        for team, side in SIDES.items():
            team_id, name, tag, *_ = club_of(script, team)
            score = score_of(team, script.deaths)
            about = {"id": team_id, "name": name, "tag": tag, "score": score}
            details |= {f"{side}_team_{key}": value for key, value in about.items()}
        return details

    def _standing(self, team: int, parts: Iterable[str]) -> int:
        return sum(((team, part) not in self.script.fallen) << n for n, part in enumerate(parts))

    def _result(self, hero: Hero) -> Row:
        script, held = self.script, final_items(self.script, hero)
        dead = sum(min(d.revival, script.end) - d.step for d in script.deaths if d.victim is hero)
        spent = [script.total(hero, f"gold_spent_on_{use}") for use in ("items", "consumables")]
        items = [ITEM_IDS[held[index]] if index in held else 0 for index in _ITEM_INDEXES]
        return {
            "account_id": account_of(script, hero),
            "player_slot": _player_slot(hero),
            "team_number": hero.team - RADIANT,
            "team_slot": hero.slot % 5,
            "hero_id": hero.hero_id,
            "leaver_status": 0,
            **final_figures(script, hero),
            **{f"item_{place}": item_id for place, item_id in enumerate(items)},
            "gold": STARTING_GOLD + sum(map(gold_change, script.entries[hero.slot])),
            "gold_spent": sum(spent),
            "gold_lost_to_death": script.total(hero, "gold_lost_to_death"),
            "seconds_dead": dead // at(1),
        }

    def _history(self, hero: Hero) -> Row:
        script = self.script
        victims = Counter(death.victim for death in script.deaths if death.killer is hero)
        uses = Counter(use.name for use in script.uses if use.hero is hero)
        return {
            "player_slot": _player_slot(hero),
            "ability_upgrades": script.skills[hero.slot],
            "kills": [{"victim_slot": h.slot % 5, "count": n} for h, n in victims.items()],
            "items": [
                {"item_id": ITEM_IDS[item], "purchase_time": step // at(1)}
                for step, buyer, item in script.purchases
                if buyer is hero
            ],
            "level_up_times": [max(step // at(1), 0) for step in script.levels[hero.slot][1:]],
            "camps_stacked": script.stackers.count(hero),
            "observer_wards_placed": uses["item_ward_observer"],
            "sentry_wards_placed": uses["item_ward_sentry"],
        }


def _player_slot(hero: Hero) -> int:
    return hero.slot % 5 + 128 * (hero.team == DIRE)

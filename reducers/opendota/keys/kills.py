"""Kills, deaths, buybacks and teamfights."""

from collections.abc import Iterable
from operator import itemgetter

import gem_stream as gs

from ..inputs import Inputs, Keys, Row, cell, counts, known, nested_sums, slots, sums, unit_key
from .casts import use_counts

_SAME_DEATH_S = 0.5


def kills(inputs: Inputs, player: gs.Player) -> Keys:
    made = _without_suicides(inputs.rows("kills", killer_slot=player.slot))
    suffered = _without_suicides(inputs.rows("kills", victim_slot=player.slot))
    units, runs = (inputs.rows(name, slot=player.slot) for name in ("units_killed", "kill_runs"))
    killed = sums((unit_key(row["unit"], row["is_illusion"]), row["count"]) for row in units)
    keys = {"killed": killed | counts(row["victim"] for row in made)}
    for kind in "kill_streaks", "multi_kills":
        keys[kind] = sums((row["size"], row["count"]) for row in runs if row["kind"] == kind)
    return keys | {"killed_by": counts(unit_key(row["killer"]) for row in suffered)}


def kills_log(inputs: Inputs, player: gs.Player) -> Keys:
    rows = inputs.rows("kills", killer_slot=player.slot)
    marks = inputs.rows("death_marks", killer_slot=player.slot)
    made = [row for row in rows if row["victim_slot"] != player.slot]
    made += (row for row in marks if row["victim"] in inputs.hero_units)
    return {"kills_log": sorted((_kill(inputs, row) for row in made), key=itemgetter("time"))}


def deaths_log(inputs: Inputs, player: gs.Player) -> Keys:
    rows = inputs.rows("kills", victim_slot=player.slot)
    return {"deaths_log": [_death(inputs, row) for row in rows]}


def buyback_log(inputs: Inputs, player: gs.Player) -> Keys:
    """OpenDota knows only the buybacks that have a combat entry."""
    rows = [
        row for row in inputs.rows("buybacks", slot=player.slot) if row["timestamp"] is not None
    ]
    rest = {"type": "buyback_log", **slots(player.slot)}
    return {"buyback_log": [{"time": inputs.logged(row), **rest} for row in rows]}


def teamfights(inputs: Inputs) -> Keys:
    fights = [
        {
            "start": fight["start_s"],
            "end": fight["end_s"],
            "last_death": fight["last_death_s"],
            "deaths": fight["deaths"],
            "players": [
                _part_in(inputs, fight, part)
                for part in inputs.rows("teamfight_players", start_s=fight["start_s"])
            ],
        }
        for fight in inputs.table("teamfights")
    ]
    return {"teamfights": fights}


def _without_suicides(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row["attacker"] != row["victim"] or row["is_attacker_illusion"]]


def _kill(inputs: Inputs, row: Row) -> Keys:
    kill = {"time": inputs.logged(row), "key": row["victim"]}
    marks = inputs.rows("death_marks", victim=row["victim"])
    for mark in (each for each in marks if abs(each["time_s"] - row["time_s"]) < _SAME_DEATH_S):
        if mark["tracker"]:
            kill |= {"tracked_death": True, "tracked_sourcename": mark["tracker"]}
        if mark["is_smoked"]:
            kill["smoke"] = True
    return kill


def _death(inputs: Inputs, row: Row) -> Keys:
    death: Keys = {"time": inputs.logged(row), "key": unit_key(row["killer"])}
    death["gold_lost"] = row["gold_lost"]
    if row["dead_s"] is not None:
        respawn = inputs.second(row["time_s"] + row["dead_s"])
        # OpenDota's samples stop with the match, so it sees no later respawn.
        if respawn <= inputs.positions.track.readings.reached_s:
            death["time_dead"] = respawn - death["time"]
    return known(death)


def _part_in(inputs: Inputs, fight: Row, part: Row) -> Keys:
    def during(column: str) -> list[Row]:
        rows = _without_suicides(inputs.rows("kills", **{column: part["slot"]}))
        return [row for row in rows if fight["start_s"] <= inputs.logged(row) <= fight["end_s"]]

    # OpenDota finds a death's place in that second's sample, and has none before the horn.
    seconds = [second for second in map(inputs.logged, during("victim_slot")) if second >= 0]
    places = filter(None, (inputs.sampled_place(part["slot"], second) for second in seconds))
    earned = {key: part[key] for key in ("xp_start", "xp_end")}
    return {
        "deaths_pos": nested_sums((cell(x), cell(y), 1) for x, y in places),
        **use_counts(inputs, part["slot"], fight["start_s"], fight["end_s"]),
        "ability_targets": {},
        "killed": counts(row["victim"] for row in during("killer_slot")),
        "deaths": len(seconds),
        **{key: part[key] for key in ("buybacks", "damage", "healing")},
        "gold_delta": part["gold"],
        "xp_delta": part["xp"],
        **(earned if fight["start_s"] >= 0 and None not in earned.values() else {}),
    }

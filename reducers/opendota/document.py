"""Puts the groups of keys together. Where two give one key, the later one wins."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from .inputs import Inputs, Keys, Unknown, known
from .keys import activity, casts, combat, items, kills, objectives, scoreboard, series, wards
from .keys.derived import with_derived_keys

VERSION = 22  # of OpenDota's shapes
_OF_THE_MATCH = (
    scoreboard.match_details,
    scoreboard.picks_bans,
    objectives.standing,
    objectives.first_blood_time,
    scoreboard.match_summary,
    kills.teamfights,
    objectives.objectives,
    activity.pauses,
    activity.chat,
    series.advantages,
    items.cosmetics,
)
_OF_A_PLAYER = (
    scoreboard.identity,
    scoreboard.figures,
    scoreboard.player_summary,
    items.last_items,
    items.skill_build,
    items.purchases,
    items.purchase_log,
    items.neutral_items,
    series.last_sample,
    series.ledger,
    series.camps,
    series.hero_damage_and_healing,
    series.life_state,
    series.lane_pos,
    kills.kills,
    kills.kills_log,
    kills.deaths_log,
    kills.buyback_log,
    combat.damage_and_healing,
    combat.damage_to_heroes,
    combat.damage_taken,
    combat.max_hero_hit,
    casts.uses,
    combat.reasons,
    wards.wards,
    activity.runes,
    activity.connection_log,
    activity.orders_and_pings,
)


def build(inputs: Inputs) -> Keys:
    players = inputs.match.players
    match = {"version": VERSION, **_gather(_OF_THE_MATCH, inputs), "draft_timings": []}
    match["players"] = [_gather(_OF_A_PLAYER, inputs, player) for player in players]
    return with_derived_keys(match, [player.hero for player in players])


def _gather(groups: Iterable[Callable[..., Keys]], *arguments: Any) -> Keys:
    keys: Keys = {}
    for group in groups:
        with suppress(Unknown):
            keys |= known(group(*arguments))
    return keys

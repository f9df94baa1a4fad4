"""Everything that happens in a simulated match, a file a topic. See `Topic` for what one holds."""

import random

from gem_stream.simulator.game_schema import own_schema
from gem_stream.simulator.schema import Schema
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.topic import Topic, Truth
from gem_stream.simulator.topics import (
    abilities,
    activity,
    buildings,
    camps,
    chat,
    clock,
    creeps,
    damage,
    draft,
    economy,
    fights,
    heroes,
    illusions,
    items,
    kills,
    landmarks,
    lanes,
    objectives,
    players,
    routine,
    runes,
    scoreboard,
    smokes,
    states,
    summary,
    teleports,
    vision,
    wards,
    win_chance,
)  # fmt: skip

# A topic may rest on those before it.
TOPICS: list[type[Topic]] = [
    draft.Draft,
    heroes.Heroes,
    players.Players,
    landmarks.Landmarks,
    # These send heroes on errands, and the earlier ones have the first call on them.
    fights.Fights,
    kills.Kills,
    objectives.Objectives,
    buildings.Buildings,
    runes.Runes,
    wards.Wards,
    camps.Camps,
    # From here on, the heroes' tracks are settled.
    creeps.Creeps,
    teleports.Teleports,
    smokes.Smokes,
    illusions.Illusions,
    vision.Vision,
    # These need all the gold and experience.
    economy.Economy,
    items.Items,
    abilities.Abilities,
    damage.Damage,
    routine.Routine,
    chat.Chat,
    activity.Activity,
    clock.Clock,
    lanes.Lanes,
    scoreboard.Scoreboard,
    states.States,
    win_chance.WinChance,
    summary.Summary,
]


def plan(script: MatchScript) -> list[Topic]:
    rng = random.Random(f"match {script.seed}")
    topics = [topic(script, rng) for topic in TOPICS]
    for topic in topics:
        topic.plan()
    return topics


def full_schema() -> Schema:
    """Our own, with the classes and fields of every topic."""
    schema = own_schema()
    for topic in TOPICS:
        for serializer, fields in topic.fields.items():
            schema.add(serializer, *fields)
    return schema


def truth_of(topics: list[Topic]) -> Truth:
    """What a reader should find. `tables` has a list of rows for each of the reducers' tables."""
    truth: Truth = {"simulated": True, "match": {}, "tables": {}}
    for topic in topics:
        topic.add_truth(truth)
    return truth

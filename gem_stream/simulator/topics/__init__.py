"""Everything that happens in a simulated match, with a file for each topic.

A `Topic` plans its part of the script, writes it, and states its part of the truth. Each file's
docstring says what happens. A match of 11 minutes has all of it but the Tormentors.

The match is simple where no reader could tell: heroes walk in straight lines, spells have invented
names and ids, items are bought whole, and nobody has a bear or clones. Messages follow what other
parsers say of them, as the project's real replays have next to none.

A match over a template is heavy: it has as many blows, heals, buffs, orders and small gains as a
real one, and fewer casts than a light one. So a seed gives another script with a template.

The truth says what the script did, and never passes through the decoder or a reducer: a fight is
one because the script staged it, and a ward was killed because a hero was sent to kill it. A few
columns exist only by a rule, which the truth has to state a second time. There it shows that the
right data reach the rule, and not that the rule is right. Those rules are:

- the step at which a second is sampled (`MatchScript.sample_step`);
- the lanes' regions and what follows from them (`lanes`), and lane efficiency (`economy`);
- the 15 seconds of a recap (`kills`), and the minute that follows a smoke (`smokes`);
- a buyback's price and cooldown (`fights`), and gold and experience a minute (`scoreboard`).
"""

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
    """What a reader should find. `write_sample` describes its keys."""
    truth: Truth = {"simulated": True, "match": {}, "tables": {}}
    for topic in topics:
        topic.add_truth(truth)
    return truth

"""Small reducers and matches that the engine's tests share."""

import re
from pathlib import Path

import msgspec

import gem_stream as gs
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.testing import Script
from gem_stream.testing.listed import listed

EXAMPLES = Path(__file__).parents[2] / "examples"
AXE, LINA = "npc_dota_hero_axe", "npc_dota_hero_lina"


def example(name):
    return gs.load_reducer(f"{EXAMPLES / re.sub('(?<=.)(?=[A-Z])', '_', name).lower()}.py:{name}")


def duel(seconds=20, hero="lina"):
    """From -0:05, each second Axe deals 10 damage, the other loses as much, and a creep gains 1."""
    script = Script().at(-6).hero(1, 0, "axe", {"m_iHealth": 1000, "m_iMana": 50})
    script.hero(2, 5, hero, {"m_iHealth": 1000}).create(3, "Creep", {"m_iHealth": 0})
    for count, second in enumerate(range(-5, seconds + 1), 1):
        script.at(second).update(2, {"m_iHealth": 1000 - 10 * count}).update(
            3, {"m_iHealth": count}
        )
        script.combat("DAMAGE", attacker=AXE, target=LINA, is_target_hero=True, value=10)
    return script


def records_of(source):
    return list(gs.open(source).records(Demand([EVERYTHING])))


def with_facts(script, **facts):
    header, *batches, end = records_of(script.stream())
    replace = msgspec.structs.replace
    return listed([header, *(replace(b, facts=replace(b.facts, **facts)) for b in batches), end])


class Heard(gs.Reducer):
    """Its result is every event that it was given."""

    def __init__(self, classes=(), fields="*", combat=()):
        self.selection = gs.Selection(classes, fields, combat)

    def start(self):
        return []

    def on_entity(self, state, event):
        state.append(event)

    on_combat = on_gap = on_entity

    def result(self, state, match):
        return list(state)


class Total(gs.Reducer):
    selection = gs.Selection(combat="DAMAGE")

    def __init__(self, factor=1):
        self.factor = factor

    def start(self):
        return {"damage": 0}

    def on_combat(self, state, hit):
        state["damage"] += self.factor * hit.value

    def result(self, state, match):
        return dict(state)


class Gives(gs.Reducer):
    def __init__(self, value):
        self.value = value

    def start(self):
        return []

    def result(self, state, match):
        return self.value

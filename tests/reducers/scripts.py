"""Small scripted matches, for what the reenacted one lacks."""

import gem_stream as gs
from gem_stream.simulator.match import position_fields
from gem_stream.testing import Script

HEROES = {0: "axe", 1: "lina", 2: "zuus", 5: "sven", 6: "lion", 7: "tiny"}
AXE, LINA, ZEUS, SVEN, LION, TINY = (f"npc_dota_hero_{name}" for name in HEROES.values())


def at(x, y):
    return position_fields(x, y)


def six_heroes(time_s=0):
    """Each is the entity at its slot plus 1, and stands in the middle of the map."""
    script = Script().at(time_s)
    for slot, name in HEROES.items():
        script.hero(slot + 1, slot, name, at(16000, 16000))
    return script


def kill(script, killer, victim, **more):
    return script.combat("DEATH", attacker=killer, target=victim, is_target_hero=True, **more)


def cells(script, reducer, table, *columns):
    rows = gs.analyze(script.stream(), [reducer]).tables()[table]
    return [tuple(row[name] for name in columns) for row in rows]

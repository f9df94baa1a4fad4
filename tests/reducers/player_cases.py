"""What the tests of the players' tables share: small scripted matches, and real data as results."""

import gzip
import json
import warnings
from collections import Counter
from functools import cache

import msgspec

import gem_stream as gs
from gem_stream.testing import Script
from gem_stream.testing.listed import listed
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024
from tests.reducers import reenacted
from tests.reducers.helpers import run, step_by_step

AXE, LINA = "npc_dota_hero_axe", "npc_dota_hero_lina"
NAME, EMPTY = "m_pEntity.m_nameStringTableIndex", 16777215
NAMES = "item_tango", "item_blink", "axe_call", "axe_innate", "axe_gift", "special_bonus_hp_200"
_TOPICS = "scoreboard", "kills", "items", "inventory", "abilities", "damage", "income"


def duel(start_s=0, fields=None):
    """Axe is entity 1 in slot 0, and Lina is entity 2 in slot 5."""
    fields = {"m_lifeState": 0, **(fields or {})}
    return Script().at(start_s - 1).at(start_s).hero(1, 0, "axe", fields).hero(2, 5, "lina", fields)


def create(script, index, class_name, name, **fields):
    """Returns the new entity's handle."""
    script.create(index, class_name, {NAME: NAMES.index(name), **fields})
    return script._serial << 14 | index


def fold(script, reducer):
    records = (
        msgspec.structs.replace(each, entity_names=NAMES) if isinstance(each, gs.Batch) else each
        for each in script._records()
    )
    with warnings.catch_warnings(action="ignore", category=gs.ResultWarning):  # of a gap
        return gs.analyze(listed(records), [reducer]).results[0]


def cells(result, table, *columns):
    return [tuple(row[name] for name in columns) for row in result.tables()[table]]


def sums(rows, key, value="amount"):
    totals = Counter()
    for row in rows:
        totals[key(row)] += row[value] if value else 1
    return dict(totals)


def opendota_second(timestamp):
    horn_s = reenacted.analysis().match.facts.horn_s
    return gs.whole_second(timestamp) - gs.whole_second(horn_s)


def inflictor_key(name):
    return name.removeprefix("item_") if name else "null"


@cache
def real_log():
    with gzip.open(DATA / "combat" / "match-5575832309.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def real_scoreboard():
    return json.loads((DATA / "combat" / "match-5575832309.scoreboard.json").read_bytes())[
        "players"
    ]


@cache
def real_replay(year):
    return gs.analyze({2015: REPLAY_2015, 2024: REPLAY_2024}[year], _TOPICS)


@cache
def peer_items(year):
    """By slot: each real hero's items by position, as two other parsers read them."""
    replay = {2015: REPLAY_2015, 2024: REPLAY_2024}[year]
    with gzip.open(replay.with_suffix(".entities.jsonl.gz")) as lines:
        fields = {each["index"]: each["fields"] for each in map(json.loads, lines)}
    *_, last = gs.open(replay).batches(gs.Selection("CDOTA_Item*", ()))
    found = {}
    for player in real_replay(year).match.players:
        handles = [v for k, v in sorted(fields[player.entity].items()) if k.startswith("m_hItems.")]
        items = [None if handle == EMPTY else fields[handle & 0x3FFF] for handle in handles]
        rows = [item and item["m_pEntity.m_nameStringableIndex"] for item in items]
        found[player.slot] = [None if row is None else last.entity_names[row] for row in rows]
    return found


def case_results(name, reducer):
    """Of one of the small matches: from its file, and from a stream that is cut at each packet."""
    path = DATA / "cases" / f"{name}.dem.zst"
    records = gs.open(path).records(gs.Run([reducer]).demand)
    return *gs.fold(path, reducer), *run(step_by_step(records), reducer)


def script_results(script, reducer):
    """Likewise for a script."""
    records = list(script.stream().records(gs.Run([reducer]).demand))
    return *run(records, reducer), *run(step_by_step(records), reducer)

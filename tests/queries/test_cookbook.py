"""Each query of the cookbook, against what the simulated matches' scripts say happened."""

import math
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import pytest

import gem_stream as gs
from gem_stream.engine.registry import registered
from gem_stream.queries.catalog import Catalog
from tests.simulated import simulated

COOKBOOK = (Path(__file__).parents[2] / "examples" / "cookbook.sql").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"\n\n(-- [^\n]*\?)\n(.*?;)$", COOKBOOK, re.MULTILINE | re.DOTALL))
SEEDS = 0, 1
TEAMS = {"radiant": 2, "dire": 3}


@pytest.fixture(scope="module")
def truths():
    return [simulated(seed=seed).truth for seed in SEEDS]


def rows(truths, table, **wanted):
    """Each row that has the wanted values, after its match."""
    for truth in truths:
        for row in truth["tables"][table]:
            if all(row[name] == value for name, value in wanted.items()):
                yield truth["match"], row


def bans(truths):
    found = rows(truths, "draft", is_pick=False, phase=1)
    return Counter(r["hero"] for m, r in found if m[f"{r['side']}_team"] == "Tin Herons").items()


def worths(truths):
    accounts = {(m["seed"], r["slot"]): r["account_id"] for m, r in rows(truths, "players")}
    found = defaultdict(list)
    for match, row in rows(truths, "ledger", minute=10):
        found[accounts[match["seed"], row["slot"]]].append(row["net_worth"])
    return [(account, len(each), mean(each)) for account, each in found.items()]


def blinks(truths):
    """In these matches, nobody buys two."""
    found = defaultdict(list)
    for match, row in rows(truths, "purchases", item="item_blink", is_refunded=False):
        found[row["time_s"] // 120 * 2].append(TEAMS[row["side"]] == match["winner"])
    return [(minute, len(wins), sum(wins)) for minute, wins in found.items()]


def carries(truths):
    for truth in truths:
        for side in TEAMS:
            farm, jungle = Counter(), Counter()
            for _, row in rows([truth], "totals"):  # the ledger's own sums
                if (row["slot"] < 5) != (side == "radiant"):
                    continue
                jungle[row["hero"]] = row["neutral_kill_gold"]
                farm[row["hero"]] = row["neutral_kill_gold"] + row["creep_kill_gold"]
            ((hero, gold),) = farm.most_common(1)
            shares = jungle[hero] / gold, jungle[hero] / jungle.total()
            yield truth["match"]["match_id"], side, hero, *shares


def wards(truths):
    found = defaultdict(list)
    for _, row in rows(truths, "wards", kind="observer", hero="npc_dota_hero_shadow_demon"):
        found[row["side"], round(row["x"], -3), round(row["y"], -3)].append(row["fate"])
    return [(*place, len(fates), fates.count("killed")) for place, fates in found.items()]


def with_ultimate(truths):
    for truth in truths:
        for match, kill in rows([truth], "kills"):
            own, time_s = {"slot": kill["victim_slot"]}, kill["time_s"]
            spans = [row for _, row in rows([truth], "cooldowns", is_ultimate=True, **own)]
            points = rows([truth], "ability_build", ability=spans and spans[0]["name"], **own)
            is_cooling = any(r["start_s"] <= time_s < (r["end_s"] or 1e9) for r in spans)
            if any(row["time_s"] < time_s for _, row in points) and not is_cooling:
                yield match["match_id"], kill["victim"], round(time_s)


def without_buyback(truths):
    for truth in truths:
        for match, kill in rows([truth], "kills"):
            when = {"slot": kill["victim_slot"], "time_s": math.ceil(kill["time_s"]) + 1}
            for _, row in rows([truth], "player_states", can_buy_back=False, **when):
                figures = round(kill["time_s"]), row["gold"], row["buyback_cost"]
                yield match["match_id"], kill["victim"], *figures


def smoked(truths):
    return [
        (match["match_id"], smoke["side"], kill["victim"], round(after_s))
        for truth in truths
        for match, smoke in rows([truth], "smokes")
        for kill in truth["tables"]["kills"]
        if 0 <= (after_s := kill["time_s"] - smoke["time_s"]) <= 60
        and kill["victim_slot"] // 5 != smoke["slot"] // 5
    ]


def first_bloods(truths):
    found = rows(truths, "kills", is_first_blood=True)
    wins = [2 + row["killer_slot"] // 5 == match["winner"] for match, row in found]
    return [(len(SEEDS), sum(wins))]


def roshans(truths):
    firsts = (next(rows([truth], "objectives", kind="roshan")) for truth in truths)
    return [(match["match_id"], row["side"], round(row["time_s"] / 60, 1)) for match, row in firsts]


def bounties(truths):
    found = rows(truths, "runes", rune="bounty")
    return Counter(row["hero"] for _, row in found if row["fate"] in ("taken", "bottled")).items()


def spells(truths):
    damage, hits = Counter(), Counter()
    for _, row in rows(truths, "damage"):
        if row["inflictor"] and row["target_slot"] is not None:
            damage[row["inflictor"]] += row["amount"]
            hits[row["inflictor"]] += row["hits"]
    return [(name, damage[name], hits[name]) for name in damage]


def said(truths):
    found = rows(truths, "chat", kind="chat")
    return [(m["match_id"], round(r["time_s"]), r["text"]) for m, r in found if r["time_s"] < 0]


EXPECTED = (
    bans,
    worths,
    blinks,
    carries,
    wards,
    smoked,
    first_bloods,
    roshans,
    bounties,
    spells,
    with_ultimate,
    without_buyback,
    said,
)


@pytest.mark.parametrize(
    ("question", "expected"),
    list(zip(RECIPES, EXPECTED, strict=True)),
    ids=[each.__name__ for each in EXPECTED],
)
def test_the_answer_is_the_truth(question, expected, truths):
    paths = [simulated(seed=seed).path for seed in SEEDS]
    if expected is with_ultimate:  # in the short matches, few heroes have learnt theirs
        paths, truths = zip(simulated(20), strict=True)
    answer = gs.sql(RECIPES[question], list(paths), jobs=1)
    assert sorted(answer.rows) == sorted(expected(truths)) != []


def test_the_catalog_has_every_table_and_column_that_a_match_gives():
    listed = Catalog([]).empty
    for name, table in gs.analyze(simulated().path, list(registered())).tables().items():
        assert list(listed[name].schema)[2:] == list(table.to_arrow().schema), name

"""What is derived from the change between two posts. The posts are invented."""

import json

import pytest

from gem_stream.gsi.posts import BadPost, read_post
from tests.gsi.support import analyzed, body, of, rows


def kill(posted, victim, killer=None, helpers=()):
    of(posted, "player", victim)["deaths"] += 1
    of(posted, "hero", victim)["alive"] = False
    if killer is not None:
        of(posted, "player", killer)["kills"] += 1
        of(posted, "player", killer)["kill_list"][f"victimid_{victim}"] = 1
    for slot in helpers:
        of(posted, "player", slot)["assists"] += 1
    return posted


def notice(kind, **data):
    data = json.dumps({"type": f"CHAT_MESSAGE_{kind}", **data})
    return {"game_time": 211, "event_type": "generic_event", "data": data}


@pytest.mark.parametrize(
    ("deaths", "expected"),
    [
        ([(5, 0, (1, 2))], [(5, 0, [1, 2])]),
        ([(5, None, ())], [(5, None, [])]),
        (
            [(5, 0, (1, 2)), (6, 1, (2,)), (3, 9, (8,))],
            [(3, 9, [8]), (5, 0, [1, 2]), (6, 1, [2])],
        ),
        ([(5, 0, (2,)), (6, 1, ())], [(5, 0, None), (6, 1, None)]),
    ],
    ids=["one", "by a tower", "several, and clear", "several, and unclear"],
)
def test_kills_come_from_the_counters(deaths, expected):
    later = body(11)
    for death in deaths:
        kill(later, *death)
    kills = analyzed([body(10), later], "kills").tables()["kills"]
    assert rows(kills, "victim_slot", "killer_slot", "assists") == expected
    assert set(rows(kills, "attacker", "inflictor", "is_attacker_illusion")) == {(None,) * 3}


def test_dire_may_be_numbered_from_0_and_team_slot_decides_the_slot():
    posted = body(10)
    for name in "player", "hero":
        posted[name]["team3"] = {f"player{n}": of(posted, name, 5 + n) for n in range(5)}
    posted["player"]["team2"]["player0"]["team_slot"] = 1
    posted["player"]["team2"]["player1"]["team_slot"] = 0
    players = analyzed([posted], "draft").match.players
    assert [each.name for each in players] == [f"P{n}" for n in (1, 0, *range(2, 10))]
    assert [each.row for each in players] == [1, 0, *range(2, 10)]


def test_a_seek_back_is_passed_over_and_one_forwards_is_a_gap():
    back = body(5, wall_s=12), body(-30, state="PRE_GAME", wall_s=13), body(9, wall_s=14)
    dead = [kill(body(clock_s, wall_s=clock_s + 9), 5, 0) for clock_s in (11, 12, 500)]
    kill(dead[-1], 6, 0)
    analysis = analyzed([body(10), dead[0], *back, *dead], "kills")
    assert rows(analysis.tables()["kills"], "time_s", "victim_slot") == [(11, 5)]
    assert [(gap.from_raw_s - 200, gap.time_s) for gap in analysis.match.gaps] == [(12, 500)]


def test_an_absent_or_empty_section_is_unknown():
    towers = {"radiant": {"dota_goodguys_tower1_mid": {"health": 9}}}
    ward = {"o1": {"unitname": "npc_dota_observer_wards", "team": 3, "xpos": 5, "ypos": 6}}
    full = [body(clock_s, buildings=towers, minimap=ward) for clock_s in (10, 13)]
    empty = body(11, buildings={"radiant": {}}, hero={}, player={})
    absent = {name: body(12)[name] for name in ("provider", "map")}
    for bodies in [full[0], empty, absent], [full[0], empty, absent, full[1]]:
        tables = analyzed(bodies, "objectives", "wards", "scoreboard", "positions").tables()
        assert not tables["objectives"]
        assert rows(tables["wards"], "x", "side", "end_s") == [(16389, "dire", None)]
        assert min(rows(tables["scoreboard"], "net_worth")) >= (610,)
    places = {row["time_s"]: row["x"] for row in tables["positions"] if row["slot"] == 1}
    assert (places[13], places.get(11), places.get(12)) == (16484, None, None)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([], (None, None, None)),
        ([notice("TOWER_KILL", playerid1=7)], ("dire", 7, None)),
        ([notice("TOWER_DENY", playerid1=2)], ("radiant", 2, "denied")),
    ],
)
def test_only_a_notice_tells_who_took_a_tower(events, expected):
    fort = {"dota_goodguys_fort": {"health": 4500}}
    before = body(10, buildings={"radiant": fort | {"dota_goodguys_tower4_top": {"health": 9}}})
    after = body(11, buildings={"radiant": fort}, events=events)
    table = analyzed([before, after], "objectives").tables()["objectives"]
    assert rows(table, "name", "side", "slot", "how") == [("npc_dota_goodguys_tower4", *expected)]


def test_an_event_counts_once_and_not_at_all_if_it_is_in_the_first_post():
    def line(text):
        return {"game_time": 211, "event_type": "chat_message", "player_id": 3, "message": text}

    odd = [notice("OF_A_LATER_PATCH"), notice("BUYBACK", value="x"), {"event_type": [], "data": 1}]
    old, new = [line("old")], [line("gg"), line("gg"), line("hi"), *odd, line("old")]
    bodies = body(10, events=old), body(11, events=new), body(12, events=new)
    chat = analyzed(bodies, "chat").tables()["chat"]
    assert rows(chat, "time_s", "slot", "text") == [(11, 3, "hi"), (11, 3, "gg"), (11, 3, "gg")]


def leaves(value, path=()):
    yield path
    for key, each in value.items() if isinstance(value, dict) else ():
        if key[-1] not in "123456789" or key.startswith("team"):
            yield from leaves(each, (*path, key))


def test_any_odd_value_is_refused_or_read():
    def rich(clock_s):
        return body(
            clock_s,
            items={"team2": {"player0": {"slot0": {"name": "item_blink", "cooldown": 3}}}},
            buildings={"dire": {"dota_badguys_fort": {"health": 1}}},
            minimap={"o0": {"unitname": "npc_dota_sentry_wards", "team": 2, "xpos": 1, "ypos": 1}},
            draft={"activeteam": 2, "team2": {"pick0_id": 2, "ban0_id": 1}},
            league={"league_id": 1, "dire": {"name": "D", "team_id": 4}},
        )

    read, refused = [rich(10)], 0
    for path in list(leaves(rich(10)))[1:]:
        for odd in None, -1, 1e300, "x", [], {"a": 1}:
            posted = holder = json.loads(json.dumps(rich(10)))
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = odd
            try:
                read_post(posted)
                read.append(posted)
            except BadPost:
                refused += 1
    analysis = analyzed([*read, rich(11)], "scoreboard", "draft", "wards", "kills")
    assert refused > 150 and len(read) > 100 and analysis.match.time_s == 11


@pytest.mark.parametrize("count", [4, 5, 7])
def test_an_ultimate_is_known_among_any_number_of_spells_and_can_be_cast_again_at_once(count):
    def posted(second, left):
        spells = {f"ability{n}": {"name": f"spell_{n}", "ultimate": False} for n in range(count)}
        spells[f"ability{count - 1}"] |= {"ultimate": True, "cooldown": left, "max_cooldown": 2}
        return body(second, abilities={"team2": {"player0": spells}})

    posts = [posted(*each) for each in enumerate((0, 2, 1, 2, 1, 0))]
    found = analyzed(posts, "cooldowns").tables()["cooldowns"]
    assert rows(found, "start_s", "end_s", "is_ultimate") == [(1, 3, True), (3, 5, True)]

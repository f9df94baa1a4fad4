"""`verify` on sound replays, and on simulated ones that are written wrong on purpose."""

import json
import re
import warnings

import pytest
from gem_stream.reducers import Verify

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.simulator import Field, Match, Raw, ReplayWriter, own_schema, simulate, write_sample
from gem_stream.simulator.game_schema import TEAM_DATA_ROW
from gem_stream.simulator.terms import at
from gem_stream.testing import Script
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers import reenacted
from tests.reducers.helpers import records_of, run, step_by_step
from tests.reducers.scripts import AXE, LINA, SVEN, kill
from tests.simulated import simulated

LATE = at(100)


def checks(source):
    with warnings.catch_warnings(action="ignore", category=gs.ResultWarning):
        (table,) = gs.fold(source, Verify())
    return {row["name"]: row for row in table}


def named(found, status):
    return {name for name, check in found.items() if check["status"] == status}


def in_message(stage, name, change):
    stage.writer.changes.append((name, change))


def in_first_player(stage, **fields):
    in_message(stage, "MatchDetails", lambda details: details["players"][0].update(fields))


def in_first_history(stage, field, change):
    def in_metadata(message):
        player = message["metadata"]["teams"][0]["players"][0]
        player[field] = change(player[field])

    in_message(stage, "MatchMetadata", in_metadata)


def expire_a_ward_early(stage):
    name, hero = "npc_dota_observer_wards", stage.script.heroes[3]

    def end_one():
        ward = next(
            w for w in stage.existing("CDOTA_NPC_Observer_Ward") if w.fields["m_iTeamNum"] == 2
        )
        stage.kill(LATE, ward)

    stage.at(LATE, end_one)
    stage.log(LATE, "DEATH", attacker=name, target=name, target_team=hero.team)


def at_the_end(stage, change):
    stage.late(stage.script.end + 1, change, stage.match.summary)


def swap_two_bans(summary):
    bans = [each for each in summary.picks_bans if not each.is_pick]
    one, other = [each for each in bans if each.team == bans[-1].team][-2:]
    one.hero_id, other.hero_id = other.hero_id, one.hero_id


def count(stage, field):
    stage.at(LATE, stage.count, stage.script.heroes[3], field)


def score(stage, field):
    for _ in range(9):
        stage.at(LATE, stage.score, stage.script.heroes[3], field)


# By check: what is written wrong, and what the check then says.
FAULTS = {
    "clock": (lambda s: s.log(LATE, "DAMAGE", timestamp=5.0), "but at 5.00 s in the combat log"),
    "result": (
        lambda s: in_message(s, "MatchDetails", lambda details: details.update(duration=999)),
        "but 999 in the post-game summary",
    ),
    "scoreboard": (lambda s: in_first_player(s, last_hits=777), "slot 0: last_hits"),
    "items": (lambda s: in_first_player(s, item_0=133), "slot 0: the list of item ids"),
    "skill_builds": (
        lambda s: in_first_history(s, "ability_upgrades", lambda ids: ids[:-1]),
        "number of points",
    ),
    "purchases": (
        lambda s: in_first_history(
            s, "items", lambda old: [*old, {"item_id": 1, "purchase_time": 61}]
        ),
        "slot 0: the purchase of item 1 at 1:01 is absent, but listed",
    ),
    "level_times": (
        lambda s: in_first_history(s, "level_up_times", lambda times: [t + 3 for t in times]),
        "slot 0: the second of level 2",
    ),
    "wards_placed": (
        lambda s: in_first_history(s, "observer_wards_placed", lambda count: count + 1),
        "slot 0: observers placed is 1, but 2",
    ),
    "camps_stacked": (
        lambda s: in_first_history(s, "camps_stacked", lambda count: count + 1),
        "slot 0: stacks is 0, but 1",
    ),
    "ward_lives": (expire_a_ward_early, "the life of the observer of"),
    "draft": (lambda s: at_the_end(s, swap_two_bans), "the hero of turn"),
    "winner": (
        lambda s: at_the_end(s, lambda summary: setattr(summary, "winner", 5 - summary.winner)),
        "the winner is",
    ),
    "deaths": (lambda s: score(s, "m_iDeaths"), "slot 3: deaths"),
    "kills": (lambda s: score(s, "m_iKills"), "slot 3: kills"),
    "buybacks": (lambda s: s.log(LATE, "BUYBACK", value=1), "the number of buybacks is 1, but 0"),
    "buyback_cost": (lambda s: count(s, "m_iGoldSpentOnBuybacks"), "slot 3: a buyback's cost is"),
    "wards": (lambda s: count(s, "m_iObserverWardsPlaced"), "slot 3: observers placed"),
    "stacks": (lambda s: count(s, "m_iCampsStacked"), "camps seen stacked is 0, but 1"),
    "gold": (lambda s: count(s, "m_iCourierGold"), "slot 3: the sum of the gold's sources"),
}
# Faults share a replay, to save time. The checks of each group must hold in the others' replays.
GROUPS = [
    {"clock", "result", "items", "draft", "buybacks", "stacks", "camps_stacked"},
    {"skill_builds", "winner", "wards", "gold", "purchases", "buyback_cost"},
    {"scoreboard", "deaths", "kills", "level_times", "wards_placed", "ward_lives"},
]
GUESSED = {  # the checks whose fault above rests on a guess
    *("skill_builds", "purchases", "level_times", "wards_placed", "camps_stacked"),
    *("ward_lives", "stacks", "gold", "buyback_cost"),
}


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: min(group))
def test_each_check_finds_its_fault(group, tmp_path, monkeypatch):
    send, play = ReplayWriter.message, simulate.Stage.play

    def faulty_message(writer, kind, *payload, **fields):
        for name, change in writer.changes:
            if name == kind:
                change(fields)
        send(writer, kind, *payload, **fields)

    def faulty_play(stage, *arguments):
        for name in sorted(group):
            FAULTS[name][0](stage)
        play(stage, *arguments)

    monkeypatch.setattr(ReplayWriter, "changes", [], raising=False)
    monkeypatch.setattr(ReplayWriter, "message", faulty_message)
    monkeypatch.setattr(simulate.Stage, "play", faulty_play)
    write_sample(tmp_path / "wrong.dem", minutes=2)
    found = checks(tmp_path / "wrong.dem")
    assert named(found, "differs") == group - GUESSED
    assert named(found, "unexpected") == group & GUESSED
    for name in group:
        assert FAULTS[name][1] in found[name]["detail"]
        assert ("rests on our guess" in found[name]["detail"]) == (name in GUESSED)


def test_the_simulated_match_passes_every_check_and_each_has_a_fault():
    agreeing = named(checks(simulated().path), "agrees")
    assert agreeing == {"readable", "field_types", *FAULTS} and set().union(*GROUPS) == {*FAULTS}


def short_match(path, schema, change=lambda match: None):
    match = Match(ReplayWriter(schema))
    match.run(seconds=1)
    match.horn()
    match.run(seconds=1)
    change(match)
    match.run(seconds=1)
    return match.save(path)


def test_an_unreadable_class_differs_though_no_table_needs_it(tmp_path, capsys):
    def write_odd(match):
        entity = match.writer.create("COdd")
        match.advance()
        match.writer.update(entity, {"m_odd": Raw(5, size=12)})

    schema = own_schema().add("COdd", Field("m_odd", "Odd_t"))
    assert main(["verify", str(short_match(tmp_path / "a.dem", schema, write_odd))]) == 4
    lines = capsys.readouterr().out.splitlines()
    (differing,) = [line for line in lines if line.startswith("DIFFERS")]
    assert "readable" in differing and "COdd" in differing
    assert any("no table rests on a guessed type (Odd_t)" in line for line in lines)


def test_a_ward_of_an_unreadable_class_is_not_taken_for_no_ward(tmp_path):
    def write_odd(match):
        entity = match.writer.create("CDOTA_NPC_Observer_Ward_Odd")
        match.advance()
        match.writer.update(entity, {"m_odd": Raw(5, size=12)})

    schema = own_schema().add("CDOTA_NPC_Observer_Ward_Odd", Field("m_odd", "Odd_t"))
    with pytest.warns(gs.ResultWarning):
        table, result = gs.fold(
            short_match(tmp_path / "a.dem", schema, write_odd), Verify(), "opendota"
        )
    assert "could not be read" in {row["name"]: row["detail"] for row in table}["wards"]
    assert "lacks the keys that rest on a class" in str(result.warnings)
    assert not [player for player in result.to_dict()["players"] if "obs_log" in player]


def test_a_guessed_type_differs_where_a_table_rests_on_it(tmp_path):
    found = checks(
        short_match(tmp_path / "a.dem", own_schema().change("m_iNetWorth", type="New_t"))
    )
    assert named(found, "differs") == {"field_types"}
    assert "m_iNetWorth (New_t)" in found["field_types"]["detail"]


@pytest.mark.parametrize(
    ("listed", "status"),
    [
        ((5007, 5008, 5007), "agrees"),
        ((5007, 730, 5008, 5007), "agrees"),  # the attribute bonus
        ((5008, 5007, 5007), "unexpected"),
        ((90001, 90002, 90001), "agrees"),  # newer than the catalog
        ((90001, 90001, 90002), "unexpected"),
    ],
)
def test_a_skill_build_is_held_to_its_order(listed, status):
    script = Script().at(0).create(9, "CWorld").at(1)
    for index, name in (2, "axe_berserkers_call"), (3, "axe_battle_hunger"):
        script.create(index, "CDOTABaseAbility", {"m_iLevel": 0}, name=name)
    skills = {f"m_vecAbilities.000{n}": script.handle(2 + n) for n in range(2)}
    script.hero(1, 0, "axe", skills)
    script.at(2).update(2, {"m_iLevel": 1}).at(3).update(3, {"m_iLevel": 1})
    script.at(4).update(2, {"m_iLevel": 2}).at(5).end()
    teams = [{"players": [{"player_slot": 0, "ability_upgrades": listed}]}]
    script.message("MatchMetadata", metadata={"teams": teams})
    assert checks(script.stream())["skill_builds"]["status"] == status


@pytest.mark.parametrize(
    ("level", "listed", "status"),
    [(24, 500, "unexpected"), (27, 500, "agrees"), (27, 700, "unexpected")],
)
def test_valve_may_count_less_experience_only_at_a_high_level(level, listed, status):
    script = Script().hero(1, 0, "axe")
    script.create(9, "CDOTA_DataRadiant", {"m_vecDataTeam.0000.m_iTotalEarnedXP": 600})
    players = [{"player_slot": 0, "level": level, "xp_per_min": listed}]
    script.at(60).end().message("MatchDetails", players=players)
    assert checks(script.stream())["scoreboard"]["status"] == status


@pytest.mark.parametrize(
    ("killer", "counted", "status"),
    [
        ("npc_dota_goodguys_tower1_mid", 1, "agrees"),
        ("npc_dota_goodguys_tower1_mid", 2, "differs"),
        (LINA, 1, "differs"),
        (AXE, 0, "differs"),
    ],
)
def test_a_hero_may_be_credited_only_with_a_kill_that_no_hero_made(killer, counted, status):
    field = "m_vecPlayerTeamData.0000.m_iKills"
    script = Script().hero(1, 0, "axe").hero(2, 1, "lina").hero(3, 5, "sven")
    script.create(9, "CDOTA_PlayerResource", {field: 0})
    kill(script.at(5), killer, SVEN).update(9, {field: counted})
    assert checks(script.stream())["kills"]["status"] == status


def scoreboard_against(path, **summary):
    def end(match):
        match.set_ledger(0, m_iNetWorth=700, m_iLastHitCount=3)
        match.end()
        players = [{"player_slot": slot} for slot in (*range(5), *range(128, 133))]
        match.writer.message("MatchDetails", players=[players[0] | summary, *players[1:]])

    return main(["verify", str(short_match(path, own_schema(), end))])


def test_a_wrong_guess_is_told_apart_from_a_misreading(tmp_path, capsys):
    assert scoreboard_against(tmp_path / "a.dem", net_worth=900, last_hits=3) == 0
    out, err = capsys.readouterr()
    assert "unexpected scoreboard" in out and "rests on our guess" in " ".join(out.split())
    assert "DIFFERS" not in out and "need not be misread" in err
    assert scoreboard_against(tmp_path / "b.dem", net_worth=900, last_hits=4) == 4
    out, err = capsys.readouterr()
    assert "DIFFERS    scoreboard       slot 0: last_hits is 3, but 4" in out and not err


@pytest.mark.parametrize(
    ("earned", "status"), [(100, "agrees"), (130, "agrees"), (290, "agrees"), (200, "unexpected")]
)
def test_a_newer_source_of_gold_may_be_its_own_or_overlap_another(tmp_path, earned, status):
    schema = own_schema().add(TEAM_DATA_ROW, Field("m_iMidasGold"), Field("m_iLuckyGold"))
    golds = {"m_iIncomeGold": 100, "m_iMidasGold": 160, "m_iLuckyGold": 30}
    path = short_match(
        tmp_path / "a.dem", schema, lambda m: m.set_ledger(0, m_iTotalEarnedGold=earned, **golds)
    )
    assert checks(path)["gold"]["status"] == status


@needs_real_data
@pytest.mark.parametrize(
    ("case", "check"), [("attribute-bonus", "skill_builds"), ("midas-gold", "gold")]
)
def test_what_is_newer_than_we_are_fails_no_check(case, check):
    path = DATA / "cases" / f"{case}.dem.zst"
    found = checks(path)
    assert check in named(found, "agrees")
    assert not named(found, "differs") | named(found, "unexpected")
    assert run(step_by_step(records_of(path)), Verify()) == gs.fold(path, Verify())


@needs_real_data
@pytest.mark.parametrize("lost", [None, 50])
def test_the_purchases_of_a_real_summary_are_paired_with_the_log(lost):
    """The log is made from the summary, so this holds only its shapes: repeats, and its order."""
    metadata = json.loads((DATA / "metadata" / "7468445438.json").read_bytes())["metadata"]
    items = metadata["teams"][0]["players"][4]["items"]
    items.append({"item_id": 90001, "purchase_time": 3530})
    names = {each.id: name for name, each in gs.catalog().items() if name.startswith("item_")}
    script = Script().at(-95).create(9, "CWorld").at(-90).hero(1, 0, "axe")
    for each in sorted(items, key=lambda each: each["purchase_time"]):
        if each["purchase_time"] > 0 and each is not items[lost or 0]:
            name = names.get(each["item_id"], "item_of_a_later_patch")
            script.at(each["purchase_time"] + 0.6).combat("PURCHASE", target=AXE, item=name)
    teams = [{"players": [{"player_slot": 0, "items": items}]}]
    script.at(3600).end().message("MatchMetadata", metadata={"teams": teams})
    assert checks(script.stream())["purchases"]["status"] == ("unexpected" if lost else "agrees")


def test_a_replay_that_is_cut_short_differs_only_in_that(tmp_path):
    whole = simulated().path.read_bytes()
    (tmp_path / "cut.dem").write_bytes(whole[: len(whole) // 2])
    found = checks(tmp_path / "cut.dem")
    assert "cut.dem" not in found["readable"]["detail"]  # a path may hold its user's name
    assert named(found, "differs") == {"readable"} and "scoreboard" in named(found, "unchecked")


def test_the_output_has_the_build_and_nothing_of_the_players(capsys):
    path, truth = simulated()
    assert main(["verify", str(path), "--format", "json"]) == 0
    out = capsys.readouterr().out
    report = json.loads(out)
    assert list(report["checks"][0]) == ["name", "status", "detail"]
    assert report["build"] == 9912 and report["version"]
    private = [
        player[key] for player in truth["tables"]["players"] for key in ("name", "account_id")
    ]
    private += [line["text"] for line in truth["tables"]["chat"] if len(line["text"]) > 5]
    assert [each for each in private if str(each) in out] == []


@needs_real_data
@pytest.mark.parametrize(("path", "agreeing"), [(REPLAY_2015, set()), (REPLAY_2024, {"clock"})])
def test_nothing_differs_in_a_real_replay(path, agreeing):
    found = checks(path)
    assert named(found, "agrees") == {"readable", "field_types", *agreeing}
    assert named(found, "unchecked") == FAULTS.keys() - agreeing
    assert all(each["detail"] for each in found.values())


@needs_real_data
def test_nothing_differs_in_the_reenacted_match():
    others = {(r["name"], r["status"]) for r in reenacted.rows("verify") if r["status"] != "agrees"}
    assert others == {("draft", "unchecked"), ("stacks", "unchecked"), ("purchases", "unexpected")}
    # Its made-up summary gives the recipe of Satanic another recipe's id.
    (purchases,) = reenacted.rows("verify", name="purchases")
    assert re.findall(r"item (\d+) at|and \d+ more", purchases["detail"]) == ["155", "183"]

"""`opendota`, and `verify --against` with documents as they come."""

import json

import pytest
from gem_stream.reducers import OpenDota, Verify

import gem_stream as gs
from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import AXE, SVEN, kill, six_heroes
from tests.simulated import simulated


@pytest.fixture(scope="module")
def match():
    return simulated(3, 4).path


@pytest.fixture(scope="module")
def result(match):
    return gs.fold(match, OpenDota())[0]


@pytest.fixture
def against(run, match, tmp_path):
    def against(document, *more, encoding="utf-8"):
        text = document if isinstance(document, str) else json.dumps(document, ensure_ascii=False)
        (tmp_path / "theirs.json").write_text(text, encoding)
        return run("verify", match, "--against", tmp_path / "theirs.json", *more)

    return against


def compared(checks):
    return {c["name"]: c["status"] for c in checks if c["name"].startswith("opendota")}


def test_the_document_is_printed_or_saved(run, match, result, tmp_path):
    assert run("opendota", match).json == result.to_dict()
    done = run("opendota", match, "-o", tmp_path / "new" / "a.json")
    assert (done.code, done.out) == (0, "")
    assert json.loads((tmp_path / "new" / "a.json").read_bytes()) == result.to_dict()


def test_no_replay_or_folder_is_replaced(run, match, tmp_path):
    (tmp_path / "a.dem").write_bytes(b"mine")
    assert [run("opendota", match, "-o", to).code for to in (tmp_path / "a.dem", tmp_path)] == [
        2,
        2,
    ]
    assert (tmp_path / "a.dem").read_bytes() == b"mine"


def test_a_cut_replay_gives_the_document_so_far(run, match, tmp_path):
    whole = match.read_bytes()
    (tmp_path / "cut.dem").write_bytes(whole[: len(whole) * 3 // 4])
    done = run("opendota", tmp_path / "cut.dem")
    assert done.code == 4 and "radiant_win" not in done.json and done.json["radiant_gold_adv"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_document_is_read_as_a_shell_saved_it(against, result, encoding):
    theirs = result.to_dict() | {"league": {"name": "\u6771"}}
    done = against(theirs, "--format", "json", encoding=encoding)
    assert done.code == 0
    assert compared(done.json["checks"]) == {"opendota": "agrees", "opendota.absent": "unchecked"}


def test_what_differs_is_shown_but_for_names_ids_and_chat(against, result):
    theirs = result.to_dict()
    first, said = theirs["players"][0], [r for r in theirs["chat"] if r["type"] == "chat"]
    private = [first["account_id"], theirs["dire_name"], said[0]["key"], "secret", 987654321]
    gold = first["gold_t"][2]
    first["gold_t"][2] += 1
    first |= {"account_id": 987654321, "personaname": "secret"}
    said[0]["key"] = theirs["dire_name"] = "secret"
    done = against(theirs | {"all_word_counts": {"secret": 1}})
    out = " ".join(done.out.split())
    assert done.code == 4 and out.count("(not shown)") == 4
    assert f"player_slot 0: gold_t[2] is {gold}, but {gold + 1} at OpenDota" in out
    assert [each for each in private if str(each) in out + done.err] == []


def test_an_unparsed_match_is_compared_in_valves_figures(against, result):
    ours = result.to_dict()
    players = [
        {"player_slot": each["player_slot"], "kills": each["kills"] + 1, "kills_log": None}
        for each in ours["players"]
    ]
    theirs = {"match_id": ours["match_id"], "version": None, "players": players}
    done = against(theirs, "--format", "json")
    assert compared(done.json["checks"]) == {
        "opendota": "agrees",
        "opendota.players.kills": "differs",
        "opendota.unparsed": "unchecked",
    }
    assert "ask for a parse" in done.out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"match_id": 5, "players": [{}]}', "is of match 5, but the source of 9000000004"),
        ('{"error": "Not Found"}', "it lists no players"),
        ('{"players": [1]}', "it lists no players"),
        ("null", "it lists no players"),
        ("[1]", "it lists no players"),
        ("<!DOCTYPE html>", "it is not JSON"),
        ("", "it is not JSON"),
        pytest.param("[" * 100_000, "it is not JSON", id="deep"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(against, text, cause):
    done = against(text)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err and "gem-stream fetch" in done.err


def test_a_missing_file_and_a_replay_are_refused(run, match, tmp_path):
    assert "cannot read" in run("verify", match, "--against", tmp_path / "none.json").err
    assert "it is not JSON" in run("verify", match, "--against", match).err


def statuses(script, change):
    """Against our own document, with a change to Axe's keys."""
    theirs = gs.fold(script.stream(), OpenDota())[0].to_dict()
    change(theirs, theirs["players"][0])
    found = compared(gs.analyze(script.stream(), [Verify(theirs)]).results[0])
    assert "opendota.absent" not in found
    return set(found.values()) - {"agrees"}


def one_more_kill(match, axe):
    axe["kills_log"].append({"time": 3, "key": SVEN})


def as_of_2025(match, axe):
    one_more_kill(match, axe)
    for player in match["players"]:
        del player["hero_damage_t"]


@pytest.mark.parametrize(
    ("second_death", "change", "expected"),
    [
        (None, one_more_kill, {"differs"}),
        (None, as_of_2025, {"differs"}),
        ("reincarnation", one_more_kill, {"differs"}),
        ("reincarnation", as_of_2025, {"unchecked"}),
        ("clone", one_more_kill, {"unchecked"}),
        (None, lambda match, axe: match.update(draft_timings=[{}]), {"unchecked"}),
        (None, lambda match, axe: match.update(first_blood_time=9), {"unchecked"}),  # no summary
        (None, lambda match, axe: (match.update(version=21), axe.update(killed={})), {"unchecked"}),
        (None, lambda match, axe: match["chat"].append({"key": "hi", "slot": 12}), set()),
        (None, lambda match, axe: axe["kills_log"][0].update(newer_field=1), set()),
        (None, lambda match, axe: axe["kills_log"][0].update(smoke=True), {"differs"}),
        (None, lambda match, axe: axe["killed"].update(npc_dota_roshan=1), {"differs"}),
        (None, lambda match, axe: axe.update(killed=[10**400], kills_log="x"), {"differs"}),
    ],
)
def test_a_known_difference_is_explained_only_where_its_cause_is(second_death, change, expected):
    script = kill(six_heroes().at(1), AXE, SVEN)
    script.message("ChatEvent", type="CHAT_MESSAGE_FIRSTBLOOD", playerid_1=0, playerid_2=5)
    if second_death:
        kill(script, AXE, SVEN, will_reincarnate=second_death == "reincarnation")
    assert statuses(script.at(2).end(), change) == expected


def test_two_players_of_one_hero_explain_a_difference():
    script = kill(six_heroes().hero(9, 8, "lion").at(1), AXE, SVEN).at(2).end()
    assert statuses(script, one_more_kill) == {"unchecked"}


def test_lone_druid_explains_only_the_keys_that_leave_his_bear_out():
    script = kill(six_heroes().hero(9, 8, "lone_druid").at(1), AXE, SVEN).at(2).end()
    assert statuses(script, lambda match, axe: axe.update(hero_damage_t=[9])) == {"unchecked"}
    assert statuses(script, one_more_kill) == {"differs"}


def test_a_match_in_progress_is_not_compared():
    assert statuses(kill(six_heroes().at(1), AXE, SVEN), one_more_kill) == {"unchecked"}


@needs_real_data
def test_the_parsers_own_result_agrees():
    (checks,) = gs.fold(reenacted.REPLAY, Verify(against=reenacted.opendota()))
    assert compared(checks) == {"opendota": "agrees"}

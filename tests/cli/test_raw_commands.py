"""`events`, `state`, `fields` and `info`."""

import gzip
import json
import re
from collections import Counter

import numpy as np
import pytest

import gem_stream as gs
from gem_stream.simulator import Field, Match, Raw, ReplayWriter, own_schema
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.simulated import simulated
from tests.stream.scripted import DEATH_S, HERO, health_at, tick_of

PRIVATE = re.compile(
    "SteamID|m_steamID|AccountID|PlayerName|m_iItemID|Guild|Inscription|m_szShopString"
)
real_replays = pytest.mark.parametrize("path", [REPLAY_2024, REPLAY_2015], ids=["2024", "2015"])


def public(values):
    return {name: value for name, value in values.items() if not PRIVATE.search(name)}


def is_same(ours, theirs):
    """The expected files allow floats the difference between two independent parsers."""
    if isinstance(theirs, float | list):
        return np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, 1e-6, 1e-3)
    return ours == theirs and type(ours) is type(theirs)


@needs_real_data
@real_replays
def test_state_equals_an_independent_parsers(run, path):
    with gzip.open(path.with_suffix(".entities.jsonl.gz")) as file:
        expected = [json.loads(line) for line in file]
    outcome = run("state", path)
    assert (outcome.code, outcome.err) == (0, "")
    types = "GameTick_t", "AnimLoopMode_t", "CourierState_t"
    signed = {field.name for field in gs.open(path).schema.fields if field.type in types}
    for ours, theirs in zip(outcome.lines, expected, strict=True):
        values, their_values = public(ours.pop("fields")), theirs.pop("fields")
        for name in signed & their_values.keys():  # the peers leave the zigzag in
            their_values[name] = their_values[name] >> 1 ^ -(their_values[name] & 1)
        assert ours | {"lengths": public(ours["lengths"])} == theirs
        assert values.keys() == their_values.keys()
        differing = [n for n in values if values[n] != their_values[n]]
        assert [n for n in differing if not is_same(values[n], their_values[n])] == []


@needs_real_data
@real_replays
def test_event_counts_equal_an_independent_parsers(run, path):
    totals = json.loads(path.with_suffix(".summary.json").read_bytes())["totals"]
    counts = Counter(line["kind"] for line in run("events", path).lines)
    assert [counts[kind] for kind in ("created", "updated", "left", "deleted")] == [
        totals[kind] for kind in ("creates", "updates", "leaves", "deletes")
    ]


@needs_real_data
def test_combat_lines_are_flat_and_equal_an_independent_parsers(run):
    expected = REPLAY_2024.with_suffix(".combat.jsonl").read_text().splitlines()
    lines = run("events", REPLAY_2024, "--kind", "combat").lines
    for ours, theirs in zip(lines, map(json.loads, expected), strict=True):
        theirs["type"] = theirs["type"].removeprefix("DOTA_COMBATLOG_")
        assert {name: ours[name.removesuffix("_name")] for name in theirs} == theirs


def test_an_entity_line(run, replay):
    filters = "--class", HERO, "--field", "m_iHealth", "--from", "0:05", "--until", 5
    (line,) = run("events", replay, *filters).lines
    assert line == {
        "kind": "updated",
        "tick": tick_of(5),
        "raw_s": 115,
        "time_s": 5,
        "index": line["index"],
        "serial": line["serial"],
        "class": HERO,
        "fields": {"m_iHealth": health_at(5)},
    }


def test_events_before_the_horn_have_no_game_time(run, replay):
    lines = run("events", replay, "--class", HERO, "--from", "-0:02", "--until", "0").lines
    assert [(line["raw_s"], line["time_s"]) for line in lines] == [
        (108, None),
        (109, None),
        (110, 0),
    ]


def test_combat_by_type_and_notices_by_kind(run, replay):
    (death,) = run("events", replay, "--combat", "DEATH").lines
    assert (death["type"], death["time_s"], death["inflictor"]) == ("DEATH", DEATH_S, None)
    lines = run("events", replay, "--kind", "horn", "--kind", "roster").lines
    assert [line["kind"] for line in lines] == ["roster", "horn"]
    assert len(lines[0]["players"]) == 10


def test_odd_values_stay_valid_json(run, tmp_path):
    types = {"short": "float32", "nan": "float32", "huge": "uint64", "blob": "CUtlBinaryBlock"}
    schema = own_schema().add("CThing", *(Field(name, kind) for name, kind in types.items()))
    match = Match(ReplayWriter(schema))
    values = {"short": 0.1, "nan": float("nan"), "huge": 2**64 - 1, "blob": b"\xff\x00"}
    match.writer.create("CThing", values)
    path = match.save(tmp_path / "odd.dem")
    for command in "events", "state":
        written = run(command, path, "--class", "CThing").json["fields"]
        assert written == {"short": 0.1, "nan": None, "huge": 2**64 - 1, "blob": "/wA="}


@pytest.mark.parametrize("moment", [("--at", "-0:03"), ("--at=-3",), ("--tick", tick_of(-3))])
def test_state_at_a_moment(run, replay, moment):
    hero = run("state", replay, "--class", HERO, *moment).json
    assert list(hero) == ["index", "serial", "class", "fields", "lengths"]
    assert hero["fields"]["m_iHealth"] == health_at(-3)


def test_state_past_the_end_warns(run, replay):
    outcome = run("state", replay, "--at", "6:00")
    assert (outcome.code, outcome.out) == (0, run("state", replay).out)
    assert outcome.err.startswith("warning: the source ends at 0:30")


@pytest.mark.parametrize(
    "pattern", ["*NetWorth", "networth", "m_vecDataTeam.0003.m_iNetWorth", "CDOTA_DataD*"]
)
def test_fields_are_found_by_class_or_by_name(run, replay, pattern):
    out = run("fields", replay, pattern).out
    assert re.search(r"CDOTA_DataDire.*\n(  .*\n)*  m_vecDataTeam\.\*\.m_iNetWorth +int32\n", out)
    assert "m_iHealth" not in out


@needs_real_data
def test_fields_lists_every_name_that_a_real_state_has(run):
    words = set(run("fields", REPLAY_2024).out.replace(",", " ").split())
    with gzip.open(REPLAY_2024.with_suffix(".entities.jsonl.gz")) as file:
        names = {
            name for line in map(json.loads, file) for name in (line["class"], *line["fields"])
        }
    assert {re.sub(r"\.\d{4}\b", ".*", name) for name in names} <= words


@needs_real_data
def test_info_of_the_real_replays(run):
    modern, old = (
        run("info", path, "--format", "json").json for path in (REPLAY_2024, REPLAY_2015)
    )
    assert (modern["kind"], modern["match_id"], modern["build"]) == ("replay", 7518690009, 9912)
    assert (modern["tick"], modern["time_s"], modern["complete"]) == (812, None, True)
    assert modern["length_s"] == pytest.approx(27, abs=0.1)
    assert (old["build"], old["game_build"], old["classes"]) == (None, 928, 666)
    assert not old["simulated"] and not old["has_combat_log"]


def test_info_as_text(run, replay):
    entries = dict(re.split("  +", line) for line in run("info", replay).out.splitlines()[-16:])
    assert entries["Kind"] == "replay, simulated"
    assert (entries["Whole"], entries["Game time"]) == ("yes", "-0:10 to 0:30")
    assert (entries["Match"], entries["Mode"]) == ("7000000001", "Captains Mode")


def test_info_says_who_played(run):
    path, truth = simulated()
    entries = dict(re.split("  +", line) for line in run("info", path).out.splitlines()[-16:])
    match = truth["match"]
    assert entries["Teams"] == "{radiant_team} (Radiant) against {dire_team} (Dire)".format(**match)
    assert entries["Score"] == "Radiant {radiant_score}, Dire {dire_score}".format(**match)


def test_info_lists_unknown_types_and_encoders(run, tmp_path):
    fields = Field("m_new", "Novel_t"), Field("m_odd", "float32", "fixed5"), Field("m_after")
    match = Match(ReplayWriter(own_schema().add("CThing", *fields)))
    match.writer.set_baseline("CThing", {})
    match.run(1)
    match.writer.create("CThing", {"m_odd": Raw(0b101, size=5), "m_after": 7})
    path = match.save(tmp_path / "next patch.dem")
    outcome = run("info", path, "--format", "json")
    assert outcome.json["unknown_types"] == ["Novel_t"]
    assert outcome.json["unknown_encoders"] == ["fixed5"]
    assert (outcome.code, outcome.json["set_aside"]) == (4, ["CThing"])
    assert re.search(r"Unknown types +Novel_t\nUnknown encoders +fixed5", run("info", path).out)
    events = run("events", path)
    assert (events.code, events.err.count("CThing cannot be read")) == (4, 1)


def test_info_of_a_narrowed_log(run, replay, tmp_path):
    run("record", replay, "-o", tmp_path / "log", "--class", HERO)
    facts = run("info", tmp_path / "log", "--format", "json").json
    assert (facts["kind"], facts["recorded_classes"]) == ("log", [HERO])
    assert "CDOTA_DataDire (not recorded)" in run("fields", tmp_path / "log", "networth").out


@needs_real_data
def test_no_combat_log_is_told_from_no_entry(run):
    assert "the source has no combat log" in run("events", REPLAY_2015, "--combat", "DEATH").err
    assert run("events", REPLAY_2024, "--combat", "BUYBACK") == (0, "", "")
    early = run("events", simulated(3).path, "--combat", "DEATH", "--until", "-2:00")
    assert early.code == 0 and "no combat log as far as it was read" in early.err

"""Events as a table: the values are those that a script wrote, or that single events have."""

import csv
import io
import json
from math import isfinite

import msgspec
import pyarrow.parquet as pq
import pytest

import gem_stream as gs
from gem_stream.events.event_types import ALL_KINDS, BATCH_KINDS
from gem_stream.events.kinds import KINDS
from gem_stream.simulator import Match
from gem_stream.stream import tables
from gem_stream.testing import Script
from tests.cli.conftest import run  # noqa: F401
from tests.real_data import REPLAY_2024, needs_real_data
from tests.simulated import simulated
from tests.stream.scripted import FIRST_S, HERO, LAST_S, health_at, scripted

# ruff: noqa: F811
AXE, LINA = "npc_dota_hero_axe", "npc_dota_hero_lina"
STEAM_ID = 76561198000000001


def picked(table, *names):
    return [tuple(row[name] for name in names) for row in table]


def mixed():
    script = Script().at(-5).hero(1, 0, "axe", {"m_iHealth": 600}).hero(2, 7, "lina")
    script.combat("PURCHASE", target=AXE, item="item_blink").modifier(1, "modifier_a", stacks=2)
    script.at(0).message("ChatMessage", message_text="=1+1").message(999, b"\xff")
    script.combat("DEATH", attacker=AXE, target=LINA, assist_players=[1, 2], location_x=-12.5)
    script.update(1, {"m_iHealth": 590})
    return script.at(3).delete(2).at(9).gap("lost").stream()


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "scripted.dem"
    path.write_bytes(scripted())
    return path


def test_combat_entries_have_names_details_slots_and_times_before_the_horn():
    with pytest.warns(gs.ResultWarning, match="lost"):
        table = mixed().table(combat="*")
    names = "time_s", "type", "item", "attacker_slot", "target_slot", "assist_players", "location_x"
    assert picked(table, *names, "will_reincarnate") == [
        (-5, "PURCHASE", "item_blink", None, 0, None, None, False),
        (0, "DEATH", None, 0, 7, [1, 2], -12.5, False),
    ]
    assert (table.columns["value"], table.columns["stun_duration"]) == (int, float)
    assert table.to_pandas()["attacker_slot"].isna().tolist() == [True, False]
    assert table.to_polars()["assist_players"].to_list() == [None, [1, 2]]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_all_kinds_come_in_the_order_of_events():
    assert {name for kind in KINDS for name in kind.EVENT_KINDS} == {*BATCH_KINDS} - {"gap"}
    table = mixed().table(kinds=ALL_KINDS)
    assert picked(table, "kind", "tick") == [
        (e.kind, e.tick) for e in mixed().events(kinds=ALL_KINDS)
    ]
    by_kind = {row["kind"]: row for row in table}
    assert (by_kind["gap"]["cause"], by_kind["updated"]["value"]) == ("lost", 590)
    assert [by_kind["modifier"][name] for name in ("name", "stacks", "caster", "duration_s")] == [
        *("modifier_a", 2, None, None)
    ]
    chat, unknown = (row for row in table if row["kind"] == "message")
    assert json.loads(chat["fields"])["message_text"] == "=1+1"
    assert (unknown["type"], unknown["fields"], unknown["data"]) == ("999", None, "/w==")


def test_each_value_of_an_entity_is_exact():
    fields = {
        "m_b": True,
        "m_f": 0.5,
        "m_id": STEAM_ID,
        "m_l.0002": -3,
        "m_s": "é",
        "m_v": (1.0, 2.0),
    }
    stream = Script().create(1, "CThing", fields).at(1).leave(1).stream()
    values = {
        ("m_b", 1, None),
        ("m_f", 0.5, None),
        ("m_id", None, str(STEAM_ID)),
        ("m_l.0002", -3, None),
        ("m_s", None, "é"),
        ("m_v[0]", 1, None),
        ("m_v[1]", 2, None),
    }
    *created, left = picked(stream.table("CThing"), "field", "value", "text")
    assert set(created) == values and left == (None, None, None)
    assert set(picked(stream.state_table(), "field", "value", "text")) == values


def test_a_shared_hero_is_told_apart_by_who_lives():
    script = Script().hero(1, 0, "axe", {"m_lifeState": 0}).hero(2, 1, "axe", {"m_lifeState": 2})
    script.at(1).combat("DAMAGE", attacker=AXE)
    script.at(2).update(1, {"m_lifeState": 2}).update(2, {"m_lifeState": 0})
    script.at(3).combat("DAMAGE", attacker=AXE)
    assert picked(script.stream().table(combat="*"), "attacker_slot") == [(0,), (1,)]


def test_a_hero_that_comes_to_be_shared_late_gets_no_slot_and_a_warning():
    script = Script()
    for slot, hero in enumerate(["axe", "lina", *"abcdefgh"]):
        script.hero(slot + 1, slot, hero)
    script.at(1).combat("DAMAGE", attacker=AXE, target=LINA)
    script.at(2).hero(20, 2, "axe").combat("DAMAGE", attacker=AXE, target=LINA)
    with pytest.warns(gs.ResultWarning, match="slots 0 and 2 play the same hero"):
        table = script.stream().table(combat="*")
    assert picked(table, "attacker_slot", "target_slot") == [(0, 1), (None, 1)]


def test_a_simulated_match_s_entries_equal_its_single_events_and_its_truth():
    path, truth = simulated()
    table = gs.open(path).table(combat="*")
    for row, event in zip(table, gs.open(path).events(combat="*"), strict=True):
        own = msgspec.structs.asdict(event)
        expected = {"will_reincarnate": False, "kind": "combat"} | own.pop("details") | own
        found = {n: tuple(v) if type(v) is list else v for n, v in row.items() if "_slot" not in n}
        assert found == dict.fromkeys(found) | expected | {"time_s": row["time_s"]}
    bought = [row for row in table if row["type"] == "PURCHASE"]
    assert sorted((round(r["time_s"], 2), r["target_slot"], r["item"]) for r in bought) == sorted(
        (round(r["time_s"], 2), r["slot"], r["item"])
        for r in truth["tables"]["purchases"]
        if not r["is_starting"]
    )


@needs_real_data
def test_a_real_replay_s_values_equal_its_single_events():
    match, classes = gs.open(REPLAY_2024), ["CDOTA_PlayerResource", "CDOTA_Unit_Hero_*"]
    rows = iter(match.table(classes, kinds="created"))
    for event in match.events(classes, kinds="created"):
        expected = {}
        for name, value in (event.fields | event.lengths | event.pointers).items():
            is_vector = type(value) is tuple
            expected |= (
                {f"{name}[{n}]": v for n, v in enumerate(value)} if is_vector else {name: value}
            )
        for row in [next(rows) for _ in expected]:
            value = expected[row["field"]]
            if row["text"] is None:
                assert row["value"] == (value if isfinite(value) else None)
            elif type(value) is not bytes:
                assert row["text"] == str(value)
    assert next(rows, None) is None


def test_a_table_that_is_too_large_is_refused(replay, monkeypatch):
    monkeypatch.setattr(tables, "MAX_EVENT_CELLS", 100)
    with pytest.raises(gs.UsageError, match=r"FILE\.parquet"):
        gs.open(replay).table(HERO)


def test_a_narrowed_log_gives_slots_without_the_heroes(replay, tmp_path):
    gs.record(replay, tmp_path / "a.gemlog", classes="CDOTA_Data*")
    table = gs.open(tmp_path / "a.gemlog").table(combat="DEATH")
    assert picked(table, "attacker_slot", "target_slot") == [(0, 5)]


def test_files_are_written_in_small_pieces_that_wait_for_the_horn(
    run, replay, tmp_path, monkeypatch
):
    whole = gs.open(replay).table()
    monkeypatch.setattr(tables, "PIECE_ROWS", 16)
    assert run("events", replay, "-o", tmp_path / "new" / "a.parquet") == (0, "", "")
    assert pq.ParquetFile(tmp_path / "new" / "a.parquet").num_row_groups > 5
    assert pq.read_table(tmp_path / "new" / "a.parquet").equals(whole.to_arrow())
    done = run("events", replay, "--class", HERO, "--field", "m_iHealth", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(done.out)))
    assert [float(row["value"]) for row in rows] == [*map(health_at, range(FIRST_S, LAST_S + 1))]
    times = [float(row["time_s"]) for row in rows]
    assert times == pytest.approx(list(range(FIRST_S, LAST_S + 1)), abs=0.1)


def test_a_source_cut_before_the_horn_gives_its_rows_with_no_time(run, tmp_path):
    match = Match()
    match.run(20, ticks=30)
    (tmp_path / "cut.dem").write_bytes(match.writer.to_bytes()[:-20])
    code, out, _ = run("events", tmp_path / "cut.dem", "--field", "m_iHealth", "--format", "csv")
    assert code == 4 and {row["time_s"] for row in csv.DictReader(io.StringIO(out))} == {""}


def test_the_state_as_a_file(run, replay, tmp_path):
    asked = "--at", 5, "--class", HERO, "--field", "m_iHealth"
    assert run("state", replay, *asked, "-o", tmp_path / "a.csv").code == 0
    (row,) = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text()))
    assert (row["class"], row["field"], float(row["value"])) == (HERO, "m_iHealth", health_at(5))


def test_a_file_of_json_is_what_would_be_printed(run, replay, tmp_path):
    assert run("events", replay, "--until", 0, "-o", tmp_path / "a").code == 0
    assert (tmp_path / "a").read_text() == run("events", replay, "--until", 0).out


@pytest.mark.parametrize("flags", [("--format", "parquet"), ("--format", "xml"), ("-o", ".")])
def test_a_wrong_destination_is_refused(run, replay, flags):
    assert run("events", replay, *flags)[:2] == (2, "")

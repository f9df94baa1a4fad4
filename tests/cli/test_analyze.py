"""`analyze`: as text for a coach, as JSON, and as files."""

import csv
import json
import re
import sys
import textwrap

import pyarrow.csv
import pyarrow.parquet
import pytest

import gem_stream as gs
from gem_stream.heroes import display_name
from gem_stream.output import files
from gem_stream.output.text.grid import width_of
from gem_stream.simulator import Match
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.simulated import simulated
from tests.stream.scripted import scripted

LANES = {"top": "Top lane", "mid": "Mid lane", "bot": "Bottom lane"}
HOSTILE = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\x1b[2Jwiped", "a\r\nb", "\u202eevil", "\x9b2J"]
HOSTILE += ["[red]x[/]"]


def sections(text):
    """By title, which is underlined."""
    parts = re.split(r"^(.+)\n-{4,}\n", text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def clock(seconds):
    return f"{'-' * (seconds < 0)}{abs(seconds) // 60}:{abs(seconds) % 60:02}"


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def reducer_file(folder, result):
    (folder / "mine.py").write_text(
        textwrap.dedent(f"""
            import gem_stream as gs

            class Mine(gs.Reducer):
                def start(self):
                    return []

                def result(self, state, match):
                    return {result}
            """)
    )
    return f"{folder / 'mine.py'}:Mine"


def test_each_lane_shows_both_sides_the_gap_and_what_happened(run):
    path, truth = simulated()
    outcome, tables = run("analyze", path), truth["tables"]
    assert (outcome.code, outcome.err) == (0, "")
    assert "SIMULATED" in outcome.out and "npc_dota" not in outcome.out
    assert max(map(width_of, outcome.out.splitlines())) <= 80
    blocks = {lane: sections(outcome.out)[title] for lane, title in LANES.items()}
    for row in tables["hero_lanes"]:
        line = re.search(rf"^{row['side'].title()} .*", blocks[row["lane"]], re.MULTILINE)[0]
        share = f" (here {row['share']:.0%} of the time)" if row["share"] < 0.8 else ""
        assert display_name(row["hero"]) + share in line.split(None, 1)[1].split(", ")
    for row in tables["lane_table"]:
        figures = [f"{value:,}" for value in list(row.values())[4:]]
        cells = [clock(row["reading_s"]), row["side"].title(), *figures]
        assert cells in map(str.split, blocks[row["lane"]].splitlines())
    for row in tables["lane_gaps"]:
        leader = "Radiant" if row["gap_600"] > 0 else "Dire"
        assert f"{leader} +{abs(row['gap_600']):,} at 10:00" in blocks[row["lane"]]
    verbs = {"death": "died, killed by", "teleport": "teleported", "visit": "visited"}
    assert {row["kind"] for row in tables["lane_events"]} == verbs.keys()
    for row in (row for row in tables["lane_events"] if row["lane"] in LANES):
        story = rf"{clock(row['time_s'])}  {display_name(row['hero'])} \(.*\) {verbs[row['kind']]}"
        assert re.search(story, blocks[row["lane"]])


def test_a_death_outside_the_lanes_stands_apart(run, tmp_path):
    match = Match()
    match.move(0, 16384, 16384)
    match.move(5, 14000, 20000)
    match.run(1)
    match.horn()
    match.run(20)
    for victim, killer in (5, match.npc_name(0)), (0, "npc_dota_badguys_tower1_mid"):
        match.writer.combat(
            "DEATH", target=match.npc_name(victim), attacker=killer, is_target_hero=True
        )
    match.run(5)
    blocks = sections(run("analyze", match.save(tmp_path / "a.dem"), "-r", "laning").out)
    story = "0:20  Drow Ranger (Dire) died in the jungle, killed by Anti-Mage from mid"
    assert story in blocks["Outside the lanes"]
    assert "0:20  Anti-Mage (Radiant) died, killed by a tower" in blocks["Mid lane"]
    assert "Drow" not in blocks["Mid lane"]


def test_until_stops_the_report_and_is_no_loss(run):
    outcome = run("analyze", simulated().path, "--until", "7:00")
    block = sections(outcome.out)["Mid lane"]
    assert outcome.code == 0 and "read to 7:00" in outcome.out and "PARTIAL" not in outcome.out
    assert "at 6:00" in block and "10:00" not in block


@needs_real_data
def test_the_real_ledger_as_text(run):
    outcome = run("analyze", REPLAY_2015, "-r", "ledger", "-r", "laning")
    assert outcome.out.splitlines()[1].endswith("Radiant won in 50:29")
    lines = REPLAY_2015.with_suffix(".minutes.jsonl").read_text().splitlines()
    late = [row for row in map(json.loads, lines) if (row["clock"] or 0) >= 600]
    worths = [row["net_worth"] for row in late[:10]]
    cells = ["10", *map(str, worths), f"{sum(worths[:5]) - sum(worths[5:]):+}"]
    assert cells in map(str.split, outcome.out.splitlines())
    assert "Laning\n------\nNothing to show." in outcome.out  # six samples tell no hero's lane
    assert max(map(width_of, outcome.out.splitlines())) <= 80
    assert outcome.code == 0 and "warning: " in outcome.err and "warning" not in outcome.out


@needs_real_data
def test_a_real_draft_of_unknown_order_has_no_numbers(run):
    draft = sections(run("analyze", REPLAY_2024, "-r", "draft").out)["Draft"]
    assert "Radiant picks  Viper, Dragon Knight, Lina, Juggernaut, Axe\n" in draft
    assert not re.search(r"\d", draft)


def test_the_draft_is_numbered_and_long_tables_are_only_named(run):
    path, truth = simulated()
    out = run("analyze", path, "-r", "draft", "-r", "positions").out
    for turn, row in enumerate(truth["tables"]["draft"], 1):
        assert f" {turn}. {display_name(row['hero_name'])}" in out
    assert re.search(r"Not shown: positions \([\d,]+ rows\)", out)


def test_json_is_one_object(run):
    path, truth = simulated()
    result = run("analyze", path, "--format", "json", "--reducer", "laning").json
    assert (result["match"]["complete"], result["warnings"]) == (True, [])
    assert result["tables"]["lane_gaps"] == truth["tables"]["lane_gaps"]


def test_a_users_table_is_shown_whatever_its_name_and_width(run, replay, tmp_path, monkeypatch):
    row = "dict(hero='npc_dota_hero_axe', time_s=360.0, gone=None, share=1 / 3, ok=True)"
    wide = "{f'column_{n}': n for n in range(20)}"
    result = f"dict(draft=[{row}], wide=[{wide}], long=list(range(100)))"
    arguments = "analyze", replay, "-r", reducer_file(tmp_path, result)
    piped_row = sections(run(*arguments).out)["wide"].splitlines()[1]
    assert piped_row.split() == list(map(str, range(20)))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = run(*arguments).out
    blocks = sections(out)
    assert blocks["draft"].splitlines()[1].split() == ["Axe", "6:00", "-", "0.333", "yes"]
    assert "column_19" in blocks["wide"] and max(map(len, out.splitlines())) <= 80
    assert "and 80 more rows" in blocks["long"]


def test_files_hold_what_json_holds_and_the_match_id(run, tmp_path):
    path = simulated().path
    result = run("analyze", path, "--format", "json").json
    listed = run("analyze", path, "-o", tmp_path / "new" / "csv").out.splitlines()
    assert run("analyze", path, "-o", tmp_path, "--format", "parquet").code == 0
    assert sorted(listed) == sorted(map(str, (tmp_path / "new" / "csv").glob("*.csv")))
    for name, rows in result["tables"].items():
        rows = [{"match_id": result["match"]["match_id"], **row} for row in rows]
        assert pyarrow.parquet.read_table(tmp_path / f"{name}.parquet").to_pylist() == rows
        spelt = {"None": "", "True": "true", "False": "false"}
        texts = [
            {k: json.dumps(v) if isinstance(v, list) else str(v) for k, v in r.items()}
            for r in rows
        ]
        as_text = [{key: spelt.get(text, text) for key, text in row.items()} for row in texts]
        assert read_csv(tmp_path / "new" / "csv" / f"{name}.csv") == as_text


def test_lists_in_csv_are_json_and_no_formula(tmp_path):
    table = gs.Table({"n": list[int], "said": list[str]}, [([-1, 2], ["=1", "\x9b"]), ([], None)])
    files.write_table(table, path := tmp_path / "lists.csv", "csv")
    assert read_csv(path) == [
        {"n": "[-1, 2]", "said": r'["=1", "\\x9b"]'},
        {"n": "[]", "said": ""},
    ]


def test_parquet_without_its_library_says_what_to_install(run, replay, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    outcome = run("analyze", replay, "-o", tmp_path / "out", "--format", "parquet")
    assert outcome.code == 2 and "pip install" in outcome.err
    assert not (tmp_path / "out").exists()


@pytest.fixture
def hostile(tmp_path):
    (tmp_path / "hostile.dem").write_bytes(scripted(names=HOSTILE))
    return tmp_path / "hostile.dem"


def test_names_stay_text_in_the_terminal(run, hostile):
    board = sections(run("analyze", hostile).out)["Scoreboard"].split("\n")
    assert all(line.isprintable() for line in board) and r" \x1b[2Jwiped " in board[9]
    players = sections(run("analyze", hostile, "-r", "draft").out)["Players"].strip().split("\n")
    assert len(players) == 11 and all(line.isprintable() for line in players)
    assert players[6].endswith(r"\x1b[2Jwiped") and players[10].endswith("[red]x[/]")


def test_names_stay_text_in_csv(run, hostile, tmp_path):
    run("analyze", hostile, "-o", tmp_path)
    names = [row["name"] for row in read_csv(tmp_path / "players.csv")]
    assert names[:5] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "' =1"]
    assert names[5:] == [r"\x1b[2Jwiped", r"a\r\nb", r"\u202eevil", r"\x9b2J", "[red]x[/]"]


def test_json_keeps_names_exactly_and_is_safe_to_print(run, hostile):
    outcome = run("analyze", hostile, "--format", "json")
    assert [row["name"] for row in outcome.json["tables"]["players"]] == HOSTILE
    assert outcome.out.isascii() and outcome.out.strip().isprintable()

"""`gs.sql` and `gem-stream sql`, on short matches."""

import csv
import io
import os
import shutil
import tempfile
import threading
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import gem_stream as gs
from gem_stream.engine.run import Run
from gem_stream.simulator import Match
from tests.cli.conftest import run  # noqa: F401
from tests.many.support import (
    WORTHS,
    batch_here,
    cut_copy,
    reducer_file,
    small_match,
    small_matches,
)
from tests.simulated import simulated

# ruff: noqa: F811
pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")  # of short matches

HOSTILE = "=cmd|'); DROP TABLE players; --\x1b[2J"


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    small_matches(folder, 3)
    return folder


@pytest.fixture(scope="module")
def one(three):
    return three / "001.dem"


@pytest.fixture(scope="module")
def season(three, tmp_path_factory):
    folder = tmp_path_factory.mktemp("season") / "it's [a]=b; --"
    batch_here(sorted(three.iterdir())[:2], folder)
    return folder


@pytest.fixture
def passes(monkeypatch):
    """The reducers' labels, for each pass over a match."""
    found, start = [], Run.__init__

    def note(self, reducers):
        found.append(sorted(each.label() for each in reducers))
        start(self, reducers)

    monkeypatch.setattr(Run, "__init__", note)
    return found


def test_workers_read_folders_patterns_and_logs_and_a_copy_counts_once(three, one, tmp_path):
    gs.record(one, tmp_path / "copy.gemlog")
    answer = gs.sql(WORTHS, three, tmp_path / "*.gemlog", jobs=2)
    assert answer.rows == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("SELECT kills FROM Scoreboard -- not draft", ["scoreboard"]),
        ("FROM totals JOIN ledger USING (slot) WHERE slot IN (SELECT slot FROM draft)", None),
        ("WITH draft AS (FROM players) SELECT 'ledger' FROM draft", []),
        ("WITH draft AS (FROM draft) FROM draft", ["draft"]),
        ("WITH draft AS (SELECT 1) FROM main.draft", ["draft"]),
        ("PIVOT totals ON slot USING sum(xp) GROUP BY match_id", ["ledger"]),
        ("FROM query_table('totals')", ["ledger"]),
        ("SUMMARIZE totals", ["ledger"]),
        ("FROM memory.totals", ["ledger"]),
        ("FROM histogram(totals, net_worth)", ["ledger"]),
    ],
)
def test_only_the_named_tables_are_computed_in_one_pass(query, labels, one, passes):
    gs.sql(query, one)
    assert passes == [["draft", "ledger"] if labels is None else labels]


def test_the_raw_events_share_that_pass_and_equal_the_stream_s(tmp_path, passes):
    match = Match(match_id=7)
    match.run(2)
    match.writer.combat("DAMAGE", attacker=match.npc_name(1), target=match.npc_name(6), value=9)
    match.run(3)
    match.horn()
    match.run(2)
    path = match.save(tmp_path / "a.dem")
    query = "SELECT * EXCLUDE (match_id, match_key), (SELECT count(*) FROM messages) FROM combat"
    answer, table = gs.sql(query, path), gs.open(path).table(combat="*")
    assert passes == [["combat", "messages"]]
    assert [row[:-1] for row in answer.rows] == table.rows
    (blow,) = (row for row in answer if row["type"] == "DAMAGE")
    assert (blow["attacker_slot"], blow["target_slot"], blow["value"]) == (1, 6, 9)
    assert blow["time_s"] == pytest.approx(-3, abs=0.1)


def test_listing_and_describing_read_no_match(run, one, passes):
    names = {name for (name,) in gs.sql("SHOW TABLES", one).rows}
    assert names >= {"players", "matches", "outcomes", "combat", "messages", "kills", "catalog"}
    described = run("sql", "DESCRIBE buybacks", "--format", "json")
    types = {line["column_name"]: line["column_type"] for line in described.lines}
    assert types.items() >= {"match_key": "VARCHAR", "time_s": "DOUBLE", "cost": "BIGINT"}.items()
    assert passes == []


def test_the_catalog_and_display_names_need_no_match(passes):
    query = "SELECT kind, id, price, display_name FROM catalog WHERE name = 'item_blink'"
    assert gs.sql(query).rows == [("item", 1, 2250, "Blink Dagger")] and passes == []
    names = "['npc_dota_hero_zuus', NULL, 'item_blink', 'npc_dota_hero_zuus']"
    shown = gs.sql(f"SELECT Display_Name(name) FROM (SELECT unnest({names}) AS name)")
    assert shown.rows == [("Zeus",), (None,), ("Blink Dagger",), ("Zeus",)]


def test_modifiers_name_the_heroes_that_bear_them():
    path, truth = simulated(3, 4)
    query = """SELECT bearer_slot, caster_slot, time_s FROM modifiers
        WHERE name = 'modifier_smoke_of_deceit' AND change = 'begun'"""
    (user,) = (row["slot"] for row in truth["tables"]["smokes"])
    members = [(r["slot"], user, round(r["time_s"], 3)) for r in truth["tables"]["smoke_members"]]
    assert sorted(gs.sql(query, path).rows) == sorted(members)


def test_a_batch_stores_the_raw_events(tmp_path, passes):
    path, names = simulated(3, 4).path, ["combat", "messages", "modifiers"]
    batch_here([path], tmp_path, names)
    batch_here([path], tmp_path, names)
    assert passes == [names]
    for name in names:
        assert gs.sql(f"FROM {name}", tmp_path).rows == gs.sql(f"FROM {name}", path).rows != []


class Ticks(gs.Reducer):
    columns = {"tick": int}

    def fold(self, rows, batch):
        rows.extend(tick=batch.steps.tick[:1])


def test_a_user_s_declared_table_is_listed_and_run_only_if_named(one, passes):
    assert "tick" in gs.sql("DESCRIBE ticks", reducers=[Ticks()]).to_numpy("column_name")
    gs.sql("FROM players", one, reducers=[Ticks()])
    assert gs.sql("SELECT count(*) > 0 FROM ticks", one, reducers=[Ticks()]).rows == [(True,)]
    assert passes == [[], ["ticks"]]


@pytest.mark.parametrize(
    ("body", "table"),
    [
        ("return [{'size': len(match.players)} for _ in match.players[:1]]", "mine"),
        ("return {'size': len(match.players) or None}", "mine"),
        ("return {'Other': [{'size': 100 // len(match.players)}]}", "other"),
        ("return {'draft': [{'size': len(match.players)}]}", "draft"),
    ],
)
def test_a_user_s_table_whose_shape_only_a_match_tells(run, one, tmp_path, body, table):
    mine = reducer_file(tmp_path, body)
    done = run("sql", f"SELECT size + 1 AS n FROM {table}", one, "-r", mine, "--format", "json")
    assert (done.code, done.lines) == (0, [{"n": 11}])


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("FROM ledgr", "no table 'ledgr'. Did you mean ledger"),
        ("FROM items", "Did you mean purchases?"),
        ("SELECT networth FROM ledger", 'Candidate bindings: "net_worth"'),
        ("SELECT l.networth FROM ledger l", "Did you mean net_worth"),
        ("FROM ledger JOIN players USING (mach_key)", "Did you mean match_key"),
        ("FROM query_table('tot' || 'als')", "totals does not exist"),
        (__file__, "is a file"),
        ("SELEC 1", 'Parser Error: syntax error at or near "SELEC"'),
        ("", "give a query"),
        ("DROP VIEW players", "give a query"),
        ("INSTALL './absent.duckdb_extension'; SELECT 1", "give a query"),
    ],
)
def test_a_wrong_query_is_refused_before_any_match_is_read(run, one, passes, query, message):
    code, out, err = run("sql", query, one)
    assert (code, out, passes) == (2, "", []) and message in err and "Traceback" not in err


def test_an_error_while_the_query_runs_leaves_no_file(run, one, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    query = "SELECT if(i < 299999, i, error('too late')) FROM range(300000) t(i), matches"
    code, _, err = run("sql", query, one, "-o", tmp_path / "a.csv")
    assert code == 2 and "too late" in err and not any(tmp_path.iterdir())


def test_duckdb_fetches_no_extension():
    query = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
    assert gs.sql(query).rows == [("false",), ("false",)]


def test_bad_matches_are_named_and_the_others_answered(run, three, one, tmp_path):
    (tmp_path / "junk.dem").write_text("no replay")
    cut_copy(three / "002.dem", tmp_path / "cut.dem")
    sources = one, tmp_path, tmp_path / "absent.dem"
    done = run("sql", WORTHS, *sources, "-j", 1, "--format", "json")
    assert done.code == 4 and [line["match_id"] for line in done.lines] == [1, 2]
    for named in "junk.dem is left out", "cut.dem is partial", "absent.dem is left out":
        assert named in done.err
    with pytest.warns(gs.ResultWarning) as told:
        gs.sql(WORTHS, one, tmp_path / "junk.dem", jobs=1)
    assert "junk.dem is left out" in str(told[0].message)
    assert (
        "001.dem and 1 more: there is no lane efficiency"
        in run("sql", WORTHS, one, three / "002.dem", "-j", 1).err
    )


def test_no_match_is_no_answer(run, tmp_path):
    (tmp_path / "junk.dem").write_text("no replay")
    assert run("sql", WORTHS, tmp_path / "junk.dem")[:2] == (3, "")
    assert run("sql", WORTHS, tmp_path / "absent.dem")[:2] == (3, "")
    assert run("sql", WORTHS)[:2] == (2, "")
    assert "gem-stream fetch 7518690009" in run("sql", WORTHS, 7518690009).err


def test_a_match_without_a_table_is_told_of(run, one, tmp_path):
    mine = reducer_file(tmp_path, "return None if match.players else gs.Table({'a': int}, [])")
    code, _, err = run("sql", "SELECT count(*) FROM mine", one, "-r", mine)
    assert code == 0 and "1 of 1 matches have no table mine" in err


def test_a_batch_s_folder_is_queried_in_place(season, passes):
    before = {file: file.stat().st_mtime_ns for file in season.rglob("*")}
    assert gs.sql(WORTHS, season, season).rows == [(1, 1), (2, 2)]
    assert "account_id" in gs.sql("FROM players", season).columns
    assert "kills" not in gs.sql("SHOW TABLES", season).to_numpy("name")
    with pytest.raises(gs.UsageError, match="has no table kills"):
        gs.sql("FROM kills", season)
    assert passes == [] and before == {file: file.stat().st_mtime_ns for file in season.rglob("*")}


def test_a_folder_and_replays_together(season, three):
    assert gs.sql(WORTHS, season, three, jobs=1).rows == [(1, 1), (2, 2), (3, 3)]


def test_names_stay_text(run, one, tmp_path):
    names = [HOSTILE, *(f"p{slot}" for slot in range(1, 10))]
    source = small_match(tmp_path / "x'); SELECT 1; -- [1].dem", names=names)
    query = "SELECT name, -12.5 AS x, '-12.5' AS y FROM players WHERE slot = 0"
    assert gs.sql(query, source).rows == [(HOSTILE, -12.5, "-12.5")]
    assert "\x1b" not in run("sql", query, source).out
    rows = list(csv.reader(io.StringIO(run("sql", query, source, "--format", "csv").out)))
    assert rows == [["name", "x", "y"], ["'" + HOSTILE.replace("\x1b", "\\x1b"), "-12.5", "'-12.5"]]


def test_a_query_can_join_a_file_of_the_user_s(one, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roles.csv").write_text("slot,role\n3,support\n")
    query = "SELECT slot, role FROM players JOIN 'roles.csv' USING (slot)"
    assert gs.sql(query, one).rows == [(3, "support")]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes among its files")
@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("SELECT (SELECT count(*) FROM 'in.csv'), (SELECT sum(v) FROM 'in.csv')", (2, 3)),
        ("PIVOT (FROM read_csv($$in.csv$$)) ON k USING sum(v)", (1, 2)),
    ],
)
def test_a_query_may_read_a_pipe_twice(tmp_path, monkeypatch, query, answer):
    (scratch := tmp_path / "it's [a]").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.chdir(tmp_path)
    os.mkfifo(pipe := tmp_path / "in.csv")
    threading.Thread(target=pipe.write_text, args=["k,v\na,1\nb,2\n"], daemon=True).start()
    assert list(gs.sql(query).rows) == [answer]


def test_every_type_becomes_one_of_a_table_s():
    answer = gs.sql(
        "SELECT sum(2) a, 1.5 a, [1, NULL] b, {'x': 1} c, DATE '2026-01-02' d, 'nan'::DOUBLE e, "
        "NULL::BOOL f, 18446744073709551615::UBIGINT g"
    )
    kinds = int, float, list[int], str, str, float, bool, int
    assert answer.columns == dict(zip(["a", "a_1", *"bcdefg"], kinds, strict=True))
    assert answer.rows == [(2, 1.5, [1, None], '{"x":1}', "2026-01-02", None, None, 2**64 - 1)]


def test_an_integer_of_over_64_bits_keeps_every_digit():
    query = "SELECT sum(x) a, [sum(x)] b, sum(1) c FROM (VALUES (9223372036854775807), (3)) t(x)"
    assert gs.sql(query).rows == [(str(2**63 + 2), [str(2**63 + 2)], 2)]


def test_text_is_lined_up_across_its_pieces(run):
    lines = run("sql", "SELECT i, [i, 1] AS pair FROM range(20000) t(i)").out.splitlines()
    assert lines == ["    i  pair", *(f"{i:5}  {i}, 1" for i in range(20000))]


def test_a_long_answer_keeps_its_order_and_an_empty_one_its_columns(run, tmp_path):
    assert run("sql", "FROM range(40000) t(i) ORDER BY -i", "-o", tmp_path / "a.parquet").code == 0
    assert pq.read_table(tmp_path / "a.parquet")["i"].to_pylist() == list(range(39999, -1, -1))
    assert run("sql", "SELECT 1 AS a WHERE false", "--format", "csv").out == "a\r\n"


def test_text_has_every_row_and_column_unfolded(run):
    lines = run("sql", "SELECT i, repeat('x', 90) AS a, 0.0004 AS b FROM range(99) t(i)").out
    assert lines.splitlines()[1:] == [f"{i:2}  {'x' * 90}  0.0004" for i in range(99)]


def test_a_query_may_start_with_a_comment(run):
    assert run("sql", "-- a note\nSELECT 7 AS a", "--format", "json").lines == [{"a": 7}]


def test_a_query_may_end_with_a_comment():
    assert list(gs.sql("SELECT 'é;' AS a; -- all; of it").rows) == [("é;",)]


def test_a_format_that_we_do_not_write_is_refused(run, tmp_path):
    code, _, err = run("sql", "SELECT 1", "-o", tmp_path / "a.xlsx")
    assert code == 2 and ".csv" in err and not any(tmp_path.iterdir())


def test_the_output_never_replaces_a_match(run, one, tmp_path):
    copy = shutil.copy(one, tmp_path / "a.csv")
    assert run("sql", "SELECT 1", "-o", copy).code == 2
    assert copy.read_bytes() == one.read_bytes()

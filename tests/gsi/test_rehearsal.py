"""A simulated match through `serve --gsi`, against the truth of its script."""

import json
import math
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.engine.checkpoint.file import read_checkpoint
from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.gsi.bodies import SELECTION
from gem_stream.gsi.inbox import Inbox
from gem_stream.gsi.rehearsal import Rehearsal
from tests.gsi.support import free_port
from tests.live.support import PATIENCE_S, start
from tests.simulated import simulated

REDUCERS = "all", "inventory", "positions", "states", "cooldowns"
POST_S = 1.001
KILLED_AT_S = 100
# By table: the columns that must be equal, and then the times, which may be a post apart.
TRUE = {
    "players": ("slot hero name account_id", ""),
    "scoreboard": ("slot level kills deaths assists last_hits net_worth hero_damage items", ""),
    "totals": ("slot net_worth xp hero_kill_gold gold_lost_to_death gold_spent_on_items", ""),
    "draft": ("order is_pick team hero_id slot phase", "taken_s"),
    "kills": ("victim_slot killer_slot assists gold_lost is_first_blood", "time_s dead_s"),
    "buybacks": ("slot cost", "time_s"),
    "objectives": ("kind name", "time_s"),
    "wards": ("kind side x y", "time_s end_s"),
    "chat": ("slot text", "time_s"),
    "pauses": ("", "time_s length_s"),
    "aegis": ("slot fate", "time_s end_s"),
    "win_chance": ("radiant", "time_s"),
    "lane_roles": ("slot lane lane_role", ""),
    "inventory": ("slot item place", "start_s end_s"),
}
PARTLY_TOLD = {
    *("notices", "positions", "ledger", "lane_efficiency", "lane_grid"),
    *("hero_lanes", "lane_table", "lane_events", "lane_gaps"),
    *("roles", "player_states", "cooldowns"),
}


def near(time_s):
    """The game rounds its clock up before the horn, which can add a second to a post's delay."""
    return pytest.approx(time_s, abs=POST_S + (time_s is not None and time_s < 0))


def assert_true_to_within_a_post(tables, truth, names):
    end_s = truth["match"]["duration_s"]
    for name in names:
        same, times = map(str.split, TRUE[name])

        def ordered(rows, same=same, times=times):
            def plain(value):
                return round(value) if isinstance(value, float) and value > 1 else value

            keys = [[json.dumps(plain(row[column])) for column in same] for row in rows]
            moments = [[row[column] for column in times] for row in rows]
            return sorted(zip(keys, moments, strict=True), key=lambda pair: (pair[0], pair[1][:1]))

        true_rows = truth["tables"][name]
        if name == "chat":
            true_rows = [r for r in true_rows if r["kind"] == "chat" and r["time_s"] <= end_s]
        if name == "inventory":  # what is held for less than a second can lie between two posts
            true_rows = [r for r in true_rows if (r["end_s"] or math.inf) - r["start_s"] >= 1]
        assert ordered(list(tables[name])) == [
            (key, [near(each) for each in moments]) for key, moments in ordered(true_rows)
        ], name


@pytest.mark.parametrize("minutes", [3, pytest.param(11, marks=pytest.mark.slow)])
def test_the_match_gives_its_truth_and_a_log_that_replays(minutes, tmp_path):
    path, truth = simulated(minutes)
    port, log = free_port(), tmp_path / "a.gemlog"
    with ExitStack() as stack:
        line = "serve", path, "--gsi", f"http://127.0.0.1:{port}", "--speed", "inf"
        served = stack.enter_context(start(*line, stderr=subprocess.DEVNULL))
        stack.callback(served.kill)
        *_, last = gs.tail(f"gsi:{port}", *REDUCERS, record=log, idle_timeout=PATIENCE_S)
        assert served.wait(PATIENCE_S) == 0
    tables, summary = last.tables(), last.match.summary()
    assert summary["complete"] and summary["simulated"]
    for key in "match_id", "winner", "dire_score", "radiant_team", "league_id":
        assert summary[key] == truth["match"][key]
    assert tables.keys() == TRUE.keys() | PARTLY_TOLD
    assert_true_to_within_a_post(tables, truth, TRUE)
    for name in truth["tables"].keys() - tables.keys():
        assert any(name in each.partition(":")[0] for each in last.warnings) or name == "vision"
    true_worths = {(r["minute"], r["slot"]): r["net_worth"] for r in truth["tables"]["ledger"]}
    worths = {(row["minute"], row["slot"]): row["net_worth"] for row in tables["ledger"]}
    assert worths == pytest.approx(true_worths, abs=100)  # a creep's worth
    true_casts = truth["tables"]["cooldowns"]
    for row in tables["cooldowns"]:
        alike = (r for r in true_casts if r["slot"] == row["slot"] and r["name"] == row["name"])
        true = next(r for r in alike if row["start_s"] == near(r["start_s"]))
        assert row["is_ultimate"] == true["is_ultimate"]
    assert len(tables["cooldowns"]) == len(true_casts)
    true_states = {(r["time_s"], r["slot"]): r for r in truth["tables"]["player_states"]}
    for row in tables["player_states"]:
        around = [true_states.get((row["time_s"] + by, row["slot"]), {}) for by in (-1, 0, 1)]
        for column in "is_alive", "level", "max_health", "can_buy_back":
            assert row[column] in [each.get(column) for each in around], (column, row)
    assert len(tables["player_states"]) > 0.98 * len(true_states)
    assert gs.analyze(log, REDUCERS).to_json() == last.analysis.to_json()


@pytest.mark.slow
def test_a_tail_that_is_killed_goes_on(tmp_path):
    path, truth = simulated(3)
    port, log, checkpoint = free_port(), tmp_path / "a.gemlog", tmp_path / "a.checkpoint"
    names = "scoreboard", "draft", "kills", "objectives", "wards", "chat", "ledger"
    line = ["tail", f"gsi:{port}", "--record", log, "--checkpoint", checkpoint, "--format", "json"]
    line += [word for name in names for word in ("-r", name)]

    def start_tail():
        out = stack.enter_context((tmp_path / "out.jsonl").open("w"))
        tails.append(stack.enter_context(start(*line, stdout=out, stderr=subprocess.DEVNULL)))
        stack.callback(tails[-1].kill)

    def saved_s():
        mark = read_checkpoint(checkpoint).bookmark
        return mark.raw_s - mark.facts.horn_s if mark and mark.facts.horn_s else -math.inf

    def with_a_kill(records):
        for record in records:
            cut = (record.time_s < KILLED_AT_S).sum() if isinstance(record, Batch) else 0
            if len(tails) == 1 and 0 < cut < len(record):
                yield record.cut(0, cut)
                deadline = time.monotonic() + PATIENCE_S
                while saved_s() < KILLED_AT_S - 2 and time.monotonic() < deadline:
                    time.sleep(0.05)
                tails[0].kill()
                tails[0].wait()
                start_tail()
                record = record.cut(cut, len(record))
            yield record

    with ExitStack() as stack:
        tails = []
        start_tail()
        records = stack.enter_context(closing(gs.open(path).records(Demand([SELECTION]))))
        Rehearsal(f"gsi:{port}", math.inf, lambda: None).run(with_a_kill(records))
        assert tails[1].wait(PATIENCE_S) == 4
    final = json.loads((tmp_path / "out.jsonl").read_bytes().splitlines()[-1])
    assert sum("is lost before" in each for each in final["warnings"]) == 1
    assert_true_to_within_a_post(final["tables"], truth, TRUE.keys() & final["tables"].keys())
    with pytest.warns(gs.ResultWarning, match="partial"):
        assert json.loads(json.dumps(gs.analyze(log, names).to_json()))["tables"] == final["tables"]


def test_serve_names_what_is_wrong(monkeypatch, capsys, tmp_path):
    path = simulated(3).path
    line = ["serve", str(path), "--gsi"]
    assert main([*line, "3000"]) == 2
    assert "the listener's URL" in capsys.readouterr().err
    with closing(Inbox("gsi:0")) as inbox:
        (cut := tmp_path / "cut.dem").write_bytes(path.read_bytes()[: path.stat().st_size // 8])
        assert main(["serve", str(cut), "--gsi", inbox.url, "--speed", "inf"]) == 4
        assert "stops before the match's end" in capsys.readouterr().err
        monkeypatch.setenv("GEM_STREAM_GSI_TOKEN", "another")
        assert main([*line, inbox.url]) == 2
    assert "the listener has another token" in capsys.readouterr().err

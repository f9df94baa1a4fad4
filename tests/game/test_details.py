"""Who played, the score and the duration."""

import json

import pytest

import gem_stream as gs
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data

pytestmark = needs_real_data
REENACTED = DATA / "reenacted" / "reenacted.dem.zst"


def test_a_real_match():
    summary = gs.open(REPLAY_2015).info().summary()
    roster = json.loads(REPLAY_2015.with_suffix(".summary.json").read_text())["roster"]
    assert gs.format_time(round(summary["duration_s"])) == "50:29"
    for side, team in ("radiant", 2), ("dire", 3):
        kills = sum(each["kills"] for each in roster if each["team"] == team)
        deaths = sum(each["deaths"] for each in roster if each["team"] != team)
        assert kills <= summary[f"{side}_score"] <= deaths
        assert summary[f"{side}_team"] is summary[f"{side}_team_id"] is None


def test_a_bot_has_no_account_and_an_unfinished_match_no_duration():
    analysis = gs.analyze(REPLAY_2024, [])
    accounts = [row["account_id"] for row in analysis.tables()["players"]]
    assert 0 < accounts[0] < 1 << 32 and accounts[1:] == [None] * 9
    assert analysis.match.summary()["duration_s"] is None


def test_a_league_match_from_a_log_a_checkpoint_and_a_narrowed_log(tmp_path):
    gs.record(REENACTED, log := tmp_path / "a.gemlog")
    run = gs.Run([])
    early = gs.analyze(log, run, until="10:00").match.summary()
    run.save(tmp_path / "saved")
    whole = gs.analyze(log, gs.Run.resume(tmp_path / "saved", [])).match.summary()
    assert whole == gs.open(REENACTED).info().summary()
    assert (whole["radiant_team"], whole["dire_team"]) == ("Paper Lanterns", "\xd6lfeld Otters")
    assert (whole["league_id"], whole["dire_team_id"]) == (90001, 9000102)
    assert gs.format_time(whole["duration_s"]) == "37:20"
    assert 0 < early["dire_score"] < whole["dire_score"] and early["duration_s"] is None

    gs.record(log, narrow := tmp_path / "b.gemlog", classes="CDOTAGamerulesProxy")
    analysis = gs.analyze(narrow, [])
    assert analysis.match.summary()["radiant_score"] is None
    assert analysis.match.summary()["duration_s"] == pytest.approx(whole["duration_s"])
    assert "score, teams or accounts are unknown: CDOTATeam is missing" in analysis.warnings[0]

"""Every built-in reducer at once: on each kind of source, and on sources that lack something."""

import json
import re
from bisect import bisect
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.engine.loading import load_reducers
from gem_stream.engine.registry import ALL_REDUCERS
from gem_stream.output.text.analysis import analysis_lines
from gem_stream.output.text.grid import width_of
from gem_stream.simulator import Match, ReplayWriter, stage, write_sample
from gem_stream.simulator.topics import abilities, activity, full_schema, players, summary
from gem_stream.testing import check_laws
from tests.live.support import MINUTES, MockRelay, bodies, fulls, start
from tests.many import support as batches
from tests.reducers.helpers import MID, new_match, play
from tests.simulated import simulated
from tests.simulator.truth import REDUCERS, assert_table_is_true

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")

SHORT = MINUTES, 0  # the minutes and the seed of a match that other tests write too
ABILITY_DRAFT, ONE_ON_ONE, TURBO = 18, 21, 23
OPTIONS = [word for name in REDUCERS for word in ("-r", name)]
OLD_LOG = Path(__file__).parents[1] / "log" / "fixtures" / "version-1.gemlog"
# All that the default reducers of the first release needed.
FIRST_CLASSES = "CDOTAGamerulesProxy", "CDOTA_PlayerResource", "CDOTA_Data*", "CDOTA_Unit_Hero_*"
# These count a table's rows or speak of the source, so they differ where something is missing.
NOT_FACTS = {"objective", "number", "line", "ward", "is_from_summary"}


@cache
def whole(*match):
    return gs.analyze(simulated(*match).path, REDUCERS)


def as_json(analysis):
    return json.loads(json.dumps(analysis.to_json()))


def told(source):
    """The analysis, which must fit a terminal and give no `None` for a value."""
    analysis = gs.analyze(source, REDUCERS)
    with patch("sys.stdout.isatty", return_value=True):
        lines = analysis_lines(analysis)
    assert [line for line in lines if width_of(line) > 80 or "None" in line] == []
    return analysis


def assert_nothing_is_made_up(analysis, names=None):
    """Each row is one of the whole match's, with nulls for what is not known."""
    for name, table in analysis.tables().items():
        true_rows = [row.items() for row in whole(*SHORT).tables()[name]]
        for row in table if names is None or name in names else ():
            known = {
                column: value
                for column, value in row.items()
                if value not in (None, "unknown") and column not in NOT_FACTS
            }
            assert any(known.items() <= true_row for true_row in true_rows), (name, row)


def absent_tables(analysis):
    """A warning must name each."""
    absent = whole(*SHORT).tables().keys() - analysis.tables().keys()
    said = " ".join(each.partition(":")[0] for each in analysis.warnings if "no table" in each)
    assert absent <= set(said.replace(",", "").split())
    return absent


def test_the_list_has_every_reducer_of_all():
    assert set(REDUCERS) == {
        *ALL_REDUCERS,
        "positions",
        "inventory",
        "vision",
        "states",
        "cooldowns",
    }


def test_they_keep_the_laws():
    """The first law is that a log gives what its replay does."""
    check_laws(load_reducers(REDUCERS), simulated(*SHORT).path, new_process=False)


@pytest.mark.slow
def test_they_keep_the_laws_through_fights_and_a_push():
    check_laws(load_reducers(REDUCERS), simulated().path)


def test_a_tail_that_is_killed_in_a_fight_ends_as_an_unbroken_run(tmp_path, capsys):
    live, log, checkpoint = (tmp_path / name for name in ("a.dem", "a.gemlog", "a.checkpoint"))
    data, fight = simulated().path.read_bytes(), list(whole().tables()["fights"])[-1]

    def reach(size):
        live.write_bytes(data[:size])
        return gs.open(live).info().time_s

    sizes = range(len(data) * 9 // 10, len(data), 4000)
    reached_s = reach(sizes[bisect(sizes, fight["first_death_s"], key=reach)])
    assert fight["first_death_s"] < reached_s < fight["last_death_s"]
    files = "--record", log, "--checkpoint", checkpoint
    command = [*map(str, ("tail", live, *files, *OPTIONS)), "--format", "json"]
    read, reducers = gs.Run([]), load_reducers(REDUCERS)
    gs.analyze(live, read)
    with start(*command, "--idle-timeout", 60) as tail:
        next(line for line in tail.stdout if json.loads(line)["match"]["time_s"] == reached_s)
        batches.wait_until(lambda: gs.Run.resume(checkpoint, reducers).position == read.position)
        tail.kill()
    live.write_bytes(data)
    assert main(command) == 0
    expected = as_json(whole())
    assert json.loads(capsys.readouterr().out.splitlines()[-1]).items() >= expected.items()
    assert as_json(gs.analyze(log, REDUCERS)) == expected


def test_a_tails_last_update_has_its_news(capsys):
    assert main(["tail", str(simulated(*SHORT).path), "-r", "chat"]) == 0
    news, _ = capsys.readouterr().out.split("SIMULATED")
    said = [row for row in simulated(*SHORT).truth["tables"]["chat"] if row["kind"] == "chat"]
    assert f"{gs.display_name(said[-1]['hero'])}: {said[-1]['text']}\n" in news


def test_a_batch_stores_the_same_rows(tmp_path):
    batches.batch_here([simulated().path], tmp_path, REDUCERS)
    for name, rows in as_json(whole())["tables"].items():
        stored = batches.rows(tmp_path, name) if rows else []
        assert [{column: row[column] for column in rows[0]} for row in stored] == rows, name


def test_tables_line_up_on_slot():
    tables = whole().tables()
    who = {row["slot"]: (row["hero"], row["side"]) for row in tables["players"]}
    named = [(n, t) for n, t in tables.items() if {"slot", "hero", "side"} <= t.columns.keys()]
    assert len(named) > 25
    for name, table in named:
        rows = (row for row in table if row["slot"] is not None and row["hero"])
        assert all((row["hero"], row["side"]) == who[row["slot"]] for row in rows), name
    for row in tables["scoreboard"]:
        deaths = [kill for kill in tables["kills"] if kill["victim_slot"] == row["slot"]]
        held = [each for each in tables["inventory"] if each["slot"] == row["slot"]]
        items = [each["item"] for each in held if each["is_held"] and each["place"] == "inventory"]
        assert (len(deaths), sorted(items)) == (row["deaths"], sorted(row["items"]))


def test_tables_line_up_on_time():
    def moments(table, slot="slot", time="time_s", **equal):
        rows = (row for row in whole().tables()[table] if equal.items() <= row.items())
        return {(row[slot], row[time]) for row in rows}

    kills, buybacks = moments("kills", "victim_slot"), moments("buybacks")
    deaths = {(r["hero"], r["time_s"]) for r in whole().tables()["lane_events"] if r["by"]}
    victims = {(row["victim"], round(row["time_s"])) for row in whole().tables()["kills"]}
    assert deaths and deaths <= victims
    assert {time for _, time in moments("fights", "fight", "first_death_s")} < {t for _, t in kills}
    assert moments("smokes") == moments("casts", name="item_smoke_of_deceit") != set()
    for item in "item_branches", "item_power_treads", "item_blink":
        assert set() < moments("purchases", item=item) <= moments("inventory", time="start_s")
    ((buyer, bought_s),) = buybacks
    *_, death = (row for row in whole().tables()["kills"] if row["victim_slot"] == buyer)
    assert death["time_s"] + death["dead_s"] == pytest.approx(bought_s, abs=0.1)


def test_without_a_combat_log(tmp_path, monkeypatch):
    monkeypatch.setattr(ReplayWriter, "combat", lambda *_, **__: None)
    write_sample(tmp_path / "a.dem", *SHORT)
    analysis = told(tmp_path / "a.dem")
    assert {"kills", "purchases", "damage", "fights", "smokes"} < absent_tables(analysis)
    assert analysis.tables()["scoreboard"] == whole(*SHORT).tables()["scoreboard"]
    assert_nothing_is_made_up(analysis)
    assert main(["analyze", str(tmp_path / "a.dem")]) == 0


def test_a_log_of_the_first_release():
    analysis = told(OLD_LOG)
    assert {"chat", "runes", "activity", "notices"} < absent_tables(analysis)
    assert main(["analyze", str(OLD_LOG)]) == 0


def test_a_log_of_no_more_classes_than_the_first_release_needed(tmp_path):
    log, classes = str(tmp_path / "a.gemlog"), (f"--class={each}" for each in FIRST_CLASSES)
    assert main(["record", str(simulated(*SHORT).path), "-o", log, *classes]) == 0
    analysis = told(log)
    assert {"wards", "inventory", "ability_build"} < absent_tables(analysis)
    for name in "wards", "inventory", "ability_build|abilities", "stacks and pulls":
        assert len([each for each in analysis.warnings if re.search(name, each)]) == 1, name
    assert analysis.match.summary()["dire_score"] in (None, whole(*SHORT).match.details.dire_score)
    assert_nothing_is_made_up(analysis)
    assert main(["analyze", log]) == 0


def test_a_broadcast_that_is_joined_late():
    fragments = bodies()
    for number in fulls(fragments)[:-2]:
        del fragments[f"{number}/full"]
    with MockRelay(fragments) as relay:
        analysis = told(relay.url)
    start_s = analysis.match.first_raw_s - analysis.match.facts.horn_s
    at = gs.format_time(start_s)
    assert start_s > 30 and f"recorded from {at}" in " ".join(analysis_lines(analysis)[:3])
    assert analysis.to_json()["match"]["first_s"] == start_s
    assert whole(*SHORT).to_json()["match"]["first_s"] is None
    assert f"the replay starts late, at {at}: earlier events are missing" in analysis.warnings
    events = "purchases", "casts", "ability_build", "wards", "chat", "objectives", "ledger"
    assert_nothing_is_made_up(analysis, {"scoreboard", "players", *events})
    assert all(len(analysis.tables()[name]) for name in ("casts", "wards", "ledger"))


@pytest.mark.parametrize("mode", [TURBO, ABILITY_DRAFT])
def test_a_match_of_bots_with_no_draft_and_no_summary(tmp_path, monkeypatch, mode):
    """Bots have no accounts and give no orders. In Ability Draft, spells are other heroes'."""
    whole(*SHORT)  # it is cached, so it must be simulated before the simulator is changed
    monkeypatch.setattr(stage, "Match", partial(Match, game_mode=mode))
    monkeypatch.setattr(Match, "draft", lambda *_: None)
    monkeypatch.setattr(players, "_STEAM_ID_OF_ACCOUNT_0", 90_071_996_842_377_216)
    monkeypatch.setattr(players, "account_of", lambda *_: 0)
    for topic in summary.Summary, activity.Activity:
        monkeypatch.setattr(topic, "write", lambda *_: None)
    if mode == ABILITY_DRAFT:
        monkeypatch.setattr(abilities, "spell_name", lambda hero, n: f"lina_{hero.slot}_{n}")
    truth = write_sample(tmp_path / "a.dem", minutes=1, seed=4)["tables"]
    analysis = told(tmp_path / "a.dem")
    tables = analysis.tables()
    assert absent_tables(analysis) == {"activity", "order_types"}
    assert {row["account_id"] for row in tables["players"]} == {None}
    assert [row["is_pick"] for row in tables["draft"]] == [True] * 10
    assert not any(row["is_from_summary"] for row in tables["scoreboard"])
    board = [{k: v for k, v in row.items() if k not in NOT_FACTS} for row in truth["scoreboard"]]
    assert_table_is_true("scoreboard", list(tables["scoreboard"]), board)
    for name in "kills", "purchases", "ability_build":
        assert_table_is_true(name, list(tables[name]), truth[name])


def test_one_on_one(save, tmp_path):
    """The players' lists have two rows, and both play Shadow Fiend."""
    match = new_match(full_schema(), hero_ids=[11] * 10, drafting=True, game_mode=ONE_ON_ONE)
    match.rows[5] = 1
    lists = {"m_vecPlayerData": 2, "m_vecPlayerTeamData": 2}
    match.writer.update(match.resource, lists | {"m_vecPlayerData.0001.m_iPlayerTeam": 3})
    for slot, worth in (0, 900), (5, 600):
        hero = match.create_hero(slot, *MID)
        match.set_player(slot, m_iTeamSlot=0, m_nSelectedHeroID=11, m_hSelectedHero=hero.handle)
        match.set_ledger(slot, m_iNetWorth=worth)
    play(match, 2)
    match.horn()
    play(match, 61)
    name, teams = match.npc_name(0), {"attacker_team": 2, "target_team": 3}
    flags = {"is_attacker_hero": True, "is_target_hero": True}
    match.writer.combat("DEATH", attacker=name, damage_source=name, target=name, **flags, **teams)
    match.set_player(5, m_iDeaths=1)
    play(match, 2)
    match.end()
    path = save(match)
    analysis = told(path)
    tables = analysis.tables()
    assert [(row["killer_slot"], row["victim_slot"]) for row in tables["kills"]] == [(0, 5)]
    for name, table in tables.items():
        assert {row.get("slot") for row in table} <= {0, 5, None}, name
    assert any(line.endswith("Radiant +300") for line in analysis_lines(analysis))
    assert main(["report", str(path), "-o", str(tmp_path / "a.html")]) == 0

"""`added`, `moments` and `is_catching_up`, and `gs.atail`."""

import asyncio
import copy
import json
import random
import runpy
import sys
import threading
from collections import Counter
from contextlib import closing
from itertools import pairwise

import pytest

import gem_stream as gs
from gem_stream.engine.checkpoint.saved import Told
from gem_stream.live.once import Teller
from gem_stream.live.storage import StoredRun
from gem_stream.output.view_set import ViewCache, ViewSet
from gem_stream.tables.differences import differences
from gem_stream.testing import Script
from gem_stream.views import moments_of
from tests.engine.support import EXAMPLES
from tests.live.support import MINUTES, PATIENCE_S, analyze_partial, replay, start
from tests.reducers.helpers import records_of, step_by_step
from tests.reducers.player_cases import LINA
from tests.reducers.test_kills import KILLS, axe_dies, with_counters
from tests.report.test_moments import Viewed, as_it_goes
from tests.simulated import simulated

REDUCERS = "draft", "kills", "items", "fights", "positions", "laning"


def grown(path, share):
    """The match's file, up to that share of its bytes."""
    data = replay().read_bytes()
    with path.open("ab") as file:
        file.write(data[file.tell() : int(len(data) * share)])
    return path


def check_told_once(lines):
    """The lines tell all of the stored match, and nothing twice."""
    whole = gs.analyze(replay(), REDUCERS)
    ids = [moment["id"] for line in lines for moment in line["moments"]]
    assert sorted(ids) == sorted(each.id for each in moments_of(whole))
    kinds = Counter(moment["kind"] for line in lines for moment in line["moments"])
    kills = simulated(MINUTES).truth["tables"]["kills"]
    assert (kinds["first_blood"], kinds["kill"]) == (1, len(kills) - 1)
    for name, table in whole.tables().items():
        key = table.key or ("slot", "timestamp", "item")
        added = [row for line in lines for row in line["added"].get(name, ())]
        told, every = (Counter(tuple(map(r.get, key)) for r in rows) for rows in (added, table))
        may_be_withdrawn = name == "lane_events"  # a hero's own lane is settled only later
        assert told - every == Counter(set(told - every) if may_be_withdrawn else ()), name
        assert all(told[each] == count for each, count in every.items()), name


def test_each_row_and_moment_comes_once_across_the_horn_and_as_columns_fill():
    run, last, lines = gs.Run(REDUCERS), None, []
    for record in records_of(replay()):
        is_batch = isinstance(record, gs.Batch)
        for at in range(0, len(record), 200) if is_batch else [0]:
            run.take(record.cut(at, min(at + 200, len(record))) if is_batch else record)
            lines.append((last := gs.Update(run.analysis(), last)).to_json())
    check_told_once(lines)
    before_the_horn = [line for line in lines if line["match"]["time_s"] is None]
    assert any(line["tables"].get("positions") or line["added"] for line in before_the_horn)
    changed = [row["number"] for line in lines[:-1] for row in line["tables"].get("kills", ())]
    assert changed.count(1) > 1


@pytest.mark.slow
def test_results_that_are_kept_equal_those_made_anew():
    reducers = "farm", "fights", "objectives", "smokes", "lanes", "positions", "wards"
    run = gs.Run(reducers)
    for record in gs.open(simulated().path).records(run.demand):
        is_batch = isinstance(record, gs.Batch)
        for at in range(0, len(record), 500) if is_batch else [0]:
            run.take(record.cut(at, min(at + 500, len(record))) if is_batch else record)
            kept = run.analysis()
            for each in run._folding.running.values():
                each.adopt(copy.deepcopy(each.state))  # a copy keeps no table and no result
            anew = run.analysis()
            assert (kept.tables(), kept.warnings) == (anew.tables(), anew.warnings)
            assert all(each.match == run.match for each in kept.results)


def test_a_table_that_was_given_out_stays_as_it_was_while_its_rows_grow_and_change():
    match, rng = gs.analyze(replay(), ["draft"]).match, random.Random(0)
    rows, held, given = gs.Rows({"n": int, "name": str}), [], []
    for n in range(200):
        if held and rng.random() < 0.2:
            at = rng.randrange(len(held))
            rows.update(at + 1, name=None)
            held[at] = held[at][0], None
        elif rng.random() < 0.8:
            rows.add(n=n, name=str(n))
            held.append((n, str(n)))
        given.append((rows.table(match), list(held)))
    for (old, had), (new, has) in pairwise(given):
        assert (old.rows, new == old) == (had, has == had)
        assert differences(new, old)[0].rows == [row for row in has if row not in had]
    assert rows.table(match) is given[-1][0]


def test_a_view_that_waits_for_first_blood_is_asked_again_though_its_table_is_the_same():
    script = axe_dies(with_counters(), 10, LINA, timestamp=1010.0).at(30).update(4, {KILLS: 0})
    cache, kinds = ViewCache(), []
    for analysis in as_it_goes(step_by_step(script._records()), ["kills"]):
        for bound in ViewSet(analysis).views if not analysis.match.end else ():
            kinds.append([each.kind for each in cache.get(bound, bound.moments)])
    assert kinds[-2:] == [[], ["kill"]]


class Hits(gs.Reducer):
    """Its table is sorted, with the latest row first."""

    selection = gs.Selection(combat="DAMAGE")

    def start(self):
        return []

    def on_combat(self, values, hit):
        values.insert(0, hit.value)

    def result(self, values, match):
        return gs.Table({"value": int}, zip(values))


def test_a_table_with_no_key_may_grow_at_its_start_and_by_equal_rows():
    script, run, last, added = Script(), gs.Run([Hits()]), None, []
    for time_s, value in enumerate((5, 7, 5)):
        script.at(time_s).combat("DAMAGE", value=value)
    header, *batches, _ = script._records()
    run.take(header)
    for step in (each.cut(at, at + 1) for each in batches for at in range(len(each))):
        run.take(step)
        added += (last := gs.Update(run.analysis(), last)).added.get("hits", ())
    assert [row["value"] for row in added] == [5, 7, 5]


def added_rows(key, *tables):
    """What each update adds, as a table of the user's own goes through these states."""
    match, last, added = gs.analyze(replay(), ["draft"]).match, None, []
    for rows in tables:
        table = gs.Table({"name": str, "n": int}, rows, key)
        last = gs.Update(gs.Analysis(match, [table], [], [("own", table)]), last)
        added.append(last.added["own"].rows if "own" in last.added else [])
    return added


A1, A2, B1, C1 = ("a", 1), ("a", 2), ("b", 1), ("c", 1)


def test_a_table_with_no_key_may_lose_rows_as_it_gains_others():
    states = [A1, B1], [B1, C1], [A2], [A2, A2, B1]
    assert added_rows((), *states) == [[A1, B1], [C1], [A2], [A2]]


def test_a_key_that_is_withdrawn_comes_again_only_with_another_row():
    states = [A1, B1], [B1], [A1, B1], [], [A2], [A1]
    assert added_rows("name", *states) == [[A1, B1], [], [], [], [A2], []]


def test_a_pick_that_is_withdrawn_and_made_again_is_told_again():
    (draft,) = gs.fold(replay(), "draft")
    columns = {"side": str, "hero_name": str, "hero_id": int, "is_pick": bool}
    teller, last, told = Teller(saved := Told()), None, []
    for sides in ["radiant"], [], ["dire"], ["dire"]:
        table = gs.Table(columns, [(side, "npc_dota_hero_axe", 2, True) for side in sides])
        result = Viewed(match=draft.match, given={"draft": table}, view=draft.views()[0])
        last = gs.Update(gs.Analysis(draft.match, [result], [], [("draft", result)]), last, teller)
        told += [each.text for each in last.moments]
        if sides != ["radiant"]:
            teller, last = Teller(saved), None  # a restart
    assert told == ["Radiant picks Axe", "Dire picks Axe"]


@pytest.mark.parametrize("is_a_tails", [False, True])
def test_what_a_checkpoint_has_not_told_comes_as_the_past(tmp_path, monkeypatch, is_a_tails):
    """Either no tail wrote it, as with an earlier release's, or the reducer is new to it."""
    monkeypatch.setattr("gem_stream.live.feed.Throttle.is_due", False)  # no report before the wait
    live, saved = grown(tmp_path / "a.dem", 0.9), tmp_path / "saved"
    if is_a_tails:
        list(gs.tail(live, "draft", checkpoint=saved, idle_timeout=0.1))
    else:
        run = gs.Run(["draft", "kills"])
        for record in [*gs.open(live).records(run.demand)][:-1]:
            run.take(record)
        run.save(saved)
    first, *_ = gs.tail(grown(live, 0.91), "draft", "kills", checkpoint=saved, idle_timeout=0.1)
    assert first.is_catching_up and "first_blood" in [each.kind for each in first.moments]


def test_a_tail_that_is_killed_after_a_line_does_not_repeat_it(tmp_path):
    live, lines = tmp_path / "a.dem", []
    options = [part for name in REDUCERS for part in ("-r", name)]
    command = "tail", live, *options, "--checkpoint", tmp_path / "saved", "--format", "json"
    grown(live, 0.7)
    with start(*command) as tail:
        while not lines or lines[-1]["is_catching_up"]:
            lines.append(json.loads(tail.stdout.readline()))
        tail.kill()
    assert any(line["moments"] for line in lines)
    rest = gs.tail(grown(live, 1), *REDUCERS, checkpoint=tmp_path / "saved")
    check_told_once(lines + [update.to_json() for update in rest])
    (again,) = gs.tail(live, *REDUCERS, checkpoint=tmp_path / "saved")
    assert not (again.added or again.moments) and again.changed["kills"]


def test_the_checkpoint_has_an_updates_news_before_the_update_comes(tmp_path):
    live, saved, copy = grown(tmp_path / "a.dem", 0.5), tmp_path / "saved", tmp_path / "copy"
    with closing(gs.tail(live, *REDUCERS, checkpoint=saved)) as updates:
        first = next(updates)
        copy.write_bytes(saved.read_bytes())  # as a kill now would leave it
    rest = gs.tail(replay(), *REDUCERS, checkpoint=copy)
    check_told_once([update.to_json() for update in (first, *rest)])


def test_the_past_is_marked_and_the_present_is_announced(tmp_path):
    with closing(gs.tail(grown(tmp_path / "a.dem", 0.9), "kills")) as updates:
        past = []
        while (update := next(updates)).is_catching_up:
            past += update.moments
    assert past[0].kind == "first_blood"
    assert all(each.time_s > update.match.time_s - 10 for each in update.moments)
    *stored, last = gs.tail(replay(), "kills")
    assert all(each.is_catching_up for each in stored) and not last.is_catching_up
    assert not last.moments


def test_another_thread_closes_a_tail_that_waits(tmp_path):
    updates = gs.tail(tmp_path / "never.dem")
    closer = threading.Timer(0.1, updates.close)
    closer.start()
    assert not list(updates)
    closer.join()


@pytest.mark.parametrize("how", ["cancel", "close", "aclose"])
def test_an_atail_ends_while_its_source_is_silent_and_can_go_on(tmp_path, how):
    live, lines = grown(tmp_path / "a.dem", 0.6), []
    files = {"record": tmp_path / "a.gemlog", "checkpoint": tmp_path / "saved"}

    async def follow(updates, is_live):
        async for update in updates:
            lines.append(update.to_json())
            if not update.is_catching_up:
                is_live.set()

    async def main():
        updates, is_live = gs.atail(live, *REDUCERS, idle_timeout=1e6, **files), asyncio.Event()
        task = asyncio.create_task(follow(updates, is_live))
        await is_live.wait()
        if how == "aclose":
            await updates.aclose()
        else:
            task.cancel() if how == "cancel" else updates.close()
        await asyncio.wait([task])
        assert task.cancelled() if how == "cancel" else task.result() is None
        assert "stopped" in analyze_partial(files["record"])["warnings"][0]
        await follow(gs.atail(grown(live, 1), *REDUCERS, **files), is_live)

    asyncio.run(asyncio.wait_for(main(), PATIENCE_S))
    check_told_once(lines)


def test_the_update_that_a_cancelled_task_never_got_comes_after_a_restart(tmp_path, monkeypatch):
    is_saved, save = threading.Event(), StoredRun.save
    monkeypatch.setattr(StoredRun, "save", lambda stored: (save(stored), is_saved.set()))

    async def main():
        updates = gs.atail(replay(), *REDUCERS, checkpoint=tmp_path / "saved")
        task = asyncio.ensure_future(anext(updates))
        await asyncio.sleep(0)
        assert is_saved.wait(PATIENCE_S)  # it blocks the loop, so the task cannot take the update
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    rest = gs.tail(replay(), *REDUCERS, checkpoint=tmp_path / "saved")
    check_told_once([update.to_json() for update in rest])


def test_an_atail_raises_its_sources_error(tmp_path):
    async def main():
        await anext(gs.atail(tmp_path / "typo.dem", idle_timeout=0.1))

    with pytest.raises(gs.SourceError, match="does not exist"):
        asyncio.run(main())


def test_the_example_follows_several_matches(monkeypatch, capsys):
    matches = {str(each.path): each.truth["tables"] for each in (simulated(), simulated(MINUTES))}
    monkeypatch.setattr(sys, "argv", ["", *matches])
    runpy.run_path(str(EXAMPLES / "several_matches.py"), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    for path, truth in matches.items():
        own = [line for line in lines if line.startswith(f"{path} earlier: ")]
        assert sum("First blood" in line for line in own) == 1
        roshans = sum(row["kind"] == "roshan" for row in truth["objectives"])
        assert sum("Roshan" in line for line in own) == roshans
    assert any("Roshan" in line for line in lines) and any(" buys " in line for line in lines)

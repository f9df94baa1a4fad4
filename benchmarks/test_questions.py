"""Questions that are put to the long match's log."""

import pytest

import gem_stream as gs
from benchmarks import scoreboard as names
from benchmarks.contestants import main_job, whole_match
from benchmarks.measuring import least_cpu_s

ROUNDS = 21


class Hits(gs.Reducer):
    selection = gs.Selection(combat="DAMAGE", looks_up=gs.HEROES)
    columns = {"time_s": gs.GameTime, "hero": str, "amount": int, "x": float, "y": float}

    def on_combat(self, rows, hit, game):
        if player := game.source_of(hit):
            rows.add(time_s=game, hero=player.hero, amount=hit.value, x=player.x, y=player.y)


class Unhooked(gs.Reducer):
    selection, columns = Hits.selection, Hits.columns

    def fold(self, rows, batch):
        pass


def test_whole_match(race, full_match, full_log):
    found = race(names.WHOLE_MATCH + names.OF_ITS_LOG, lambda: whole_match(full_log))
    assert found == whole_match(full_match)


def test_main_job(race, full_match, full_log):
    assert race(names.FROM_LOG, lambda: main_job(full_log)) == main_job(full_match)


@pytest.mark.parametrize("name", ["kills", "wards", "damage", "chat", "draft"])
def test_one_reducer(name, race, full_match, full_log):
    def ask(source):
        return gs.analyze(source, [name]).tables()

    assert race(f"`{name}`{names.OF_ITS_LOG}", lambda: ask(full_log), ROUNDS) == ask(full_match)


def test_five_minutes(race, full_log):
    def ask():
        return gs.fold(full_log, gs.Window("kills", "20:00", "25:00"))[0].tables()["kills"]

    assert len(race(names.FIVE_MINUTES + names.OF_ITS_LOG, ask, ROUNDS))


def test_a_plain_hook(race, full_log, scoreboard):
    assert len(race(names.PLAIN_HOOK + names.OF_ITS_LOG, lambda: gs.fold(full_log, Hits())[0]))
    jobs = {each: lambda log, each=each: gs.fold(log, each()) for each in (Hits, Unhooked)}
    spent = least_cpu_s(jobs, full_log)
    calls = len(gs.open(full_log).table(combat="DAMAGE"))
    each_us = (spent[Hits] - spent[Unhooked]) / calls * 1e6
    scoreboard.notes.append(f"One of that hook's {calls} calls: {each_us:.1f} µs; the goal is 8")

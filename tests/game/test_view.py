"""The game view, on scripted matches."""

import gzip
import json
import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gem_stream as gs
from gem_stream.events.batch import join
from gem_stream.simulator import own_schema
from gem_stream.testing import Script
from gem_stream.testing.listed import listed
from tests.engine.support import AXE, LINA, records_of
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers.helpers import at_the_horn, play

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")


def place(x, y):
    values = {"cellX": x // 128, "cellY": y // 128, "vecX": x % 128 + 0.0, "vecY": y % 128 + 0.0}
    return {f"CBodyComponent.m_{name}": value for name, value in values.items()}


class Asks(gs.Reducer):
    """Its result is what `ask` makes of the game after each step."""

    def __init__(self, ask, *looks_up):
        self.ask, self.selection = ask, gs.Selection(looks_up=looks_up)

    def start(self):
        return []

    def fold(self, state, batch):
        state += [self.ask(batch.game.at(step)) for step in range(len(batch))]

    def result(self, state, match):
        return list(state)


def answers(source, ask, *looks_up):
    return gs.fold(source, Asks(ask, *looks_up))[0]


def in_one_batch(script):
    header, *batches, end = records_of(script.stream())
    return listed([header, join(batches), end])


ACTIONS = st.tuples(
    st.sampled_from(["create", "update", "update", "leave", "delete", "step"]),
    st.integers(1, 3),
    st.dictionaries(st.sampled_from(["a", "v.0000", "v.0007"]), st.integers(-5, 5)),
    st.text("xyé", max_size=3),
)


@given(st.lists(ACTIONS, max_size=40))
def test_it_equals_plain_dicts_at_and_before_each_step(actions):
    names = "a", "v.0000", "v.0007", "text"
    first = dict(zip(names, (0, 0, 0, ""), strict=True))
    script, live, expected = Script().create(0, "Unit", first), {0: first}, [{}]
    for action, index, numbers, text in [*actions, ("step", 0, {}, "")]:
        fields = numbers | {"text": text}
        if action == "step":
            expected.append(dict(live))
            script.at(len(expected))
        elif action == "create":
            live[index] = fields
            script.create(index, "Unit", fields)
        elif index in live and action == "update":
            live[index] = live[index] | fields
            script.update(index, fields)
        elif index in live:
            getattr(script, action)(index)
            live = {at: each for at, each in live.items() if at != index or action == "leave"}

    def state(game):
        return {
            each.index: {name: each.get(name) for name in names if each.get(name) is not None}
            for each in game.entities()
        }

    for source in script.stream(), in_one_batch(script):
        found = answers(source, lambda g: (state(g.before), state(g)), gs.Selection("Unit"))
        assert found[:-1] == list(pairwise(expected))


def test_an_entity_has_a_position_a_team_a_life_and_an_owner():
    script = Script().hero(1, 7, "axe", {"m_iTeamNum": 3, "m_lifeState": 0, **place(9000, 9100)})
    script.create(2, "CDOTAPlayerController", {"m_nPlayerID": 7})
    script.create(3, "Ward", {"m_hOwnerEntity": 2 << 14 | 2, "m_ang": (1.0, 2.0)})
    script.create(4, "Ward", {"m_hOwnerEntity": 1 << 14 | 1})
    script.create(5, "Ward", {"m_hOwnerEntity": 9 << 14 | 1})  # an earlier entity of that index
    script.create(6, "Ward", {"m_hOwnerEntity": 6 << 14 | 6})  # its own

    def ask(game):
        hero, wards = game.by_handle(game.entity(1).handle), game.entities("Ward")
        owners = [ward.owner and ward.owner.slot for ward in wards]
        return hero.x, hero.y, hero.team, hero.is_alive, owners, wards[0]["m_ang"]

    (found,) = answers(script.stream(), ask, gs.OWNERS, gs.Selection("Ward"))
    assert found == (9000, 9100, 3, True, [7, 7, None, None], (1, 2))


class Creations(gs.Reducer):
    selection = gs.Selection("Ward")

    def start(self):
        return []

    def on_create(self, state, ward, game):
        state.append((ward.index, ward.is_spawn, ward["a"]))

    def on_entity(self, state, event, game):
        if event.kind == "deleted":
            state.append((event.index, "deleted", game.entity(event)["a"]))

    def result(self, state, match):
        return state


def test_a_keyframes_repeat_is_no_spawn_and_a_deleted_entity_is_as_it_was_last():
    script = Script().at(-1).at(0).create(1, "Ward", {"a": 1})
    script.at(5).gap().at(6).create(2, "Ward", {"a": 2})
    script.at(7).update(1, {"a": 3}).delete(1).create(1, "Ward", {"a": 4}).delete(1)
    whole, window = gs.fold(script.stream(), Creations(), gs.Window(Creations(), 6))
    assert whole[:3] == [(1, True, 1), (1, False, 1), (2, True, 2)]
    assert window[:2] == whole[1:3]
    assert whole[3:] == window[2:] == [(1, "deleted", 3), (1, True, 4), (1, "deleted", 4)]


def test_nothing_is_known_of_the_moment_before_a_gaps_end():
    script = Script().create(1, "Ward", {"a": 1}).at(5).gap().at(6)
    found = answers(script.stream(), lambda game: game.entity(1).before, gs.Selection("Ward"))
    assert [each is None for each in found] == [True, True, False]


def test_an_array_that_shrinks_loses_its_elements(tmp_path):
    match, bans = at_the_horn(), "m_pGameRules.m_vecNewBannedHeroes"
    for length, fields in (3, {0: 5, 1: 6, 2: 7}), (1, {}), (2, {1: 9}):
        elements = {f"{bans}.{at:04}": value for at, value in fields.items()}
        match.writer.update(match.rules, {bans: length, **elements})
        match.advance()

    def ask(game):
        (rules,) = game.entities()
        return rules.get(bans), rules.array(bans), rules.get(f"{bans}.2")

    found = answers(match.save(tmp_path / "a.dem"), ask, gs.Selection("CDOTAGamerulesProxy", bans))
    assert found[-4:-1] == [(3, [5, 6, 7], 7), (1, [5], None), (2, [5, 9], None)]


def test_text_outlasts_the_clearing_of_old_text():
    script = Script().create(1, "Sign", {"kept": "first", "busy": ""})
    for second in range(40):
        script.at(second).update(1, {"busy": f"{second:060000}"})

    def ask(game):
        return game.entity(1)["kept"], game.entity(1)["busy"].lstrip("0")

    found = answers(script.stream(), ask, gs.Selection("Sign"))
    assert found[2:] == [("first", str(second)) for second in range(1, 40)]


@pytest.mark.parametrize("coach_row", [None, 2])
def test_figures_are_by_slot_whichever_row_a_coach_took(tmp_path, coach_row):
    match = at_the_horn(coach_row=coach_row)
    for slot in range(10):
        match.set_ledger(slot, m_iNetWorth=700 + slot)
        match.set_player(slot, m_iKills=slot)

    def ask(game):
        singly = [[player["net_worth"], player["m_iKills"]] for player in game.players]
        return singly, game.figures(["net_worth", "kills"], [game.step])[0].tolist()

    found = answers(match.save(tmp_path / "a.dem"), ask, gs.figures("net_worth", "kills"))
    assert found[-1] == ([[700 + slot, slot] for slot in range(10)],) * 2


def test_a_figure_that_the_build_lacks_is_null_with_a_warning_that_survives_a_checkpoint(tmp_path):
    class Worth(gs.Reducer):
        selection = gs.Selection(looks_up=gs.figures("net_worth"))
        columns = {"worth": int}

        def on_roster(self, rows, roster, game):
            rows.add(worth=game.players[0]["net_worth"])

    match = at_the_horn(own_schema().remove("m_iNetWorth"))
    play(match, 5)
    path, run = match.save(tmp_path / "a.dem"), gs.Run([Worth()])
    gs.analyze(path, run, until=2)
    run.save(tmp_path / "saved")
    analysis = gs.analyze(path, gs.Run.resume(tmp_path / "saved", [Worth()]))
    assert analysis.results[0].rows == [(None,)]
    assert analysis.warnings == ["in worth, a player's net_worth is null: this build lacks it"]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda game: game.entity(1)["m_iMana"], "m_iMana of .*Axe is not in the selection"),
        (lambda game: game.entities("CDOTA_Data*"), "CDOTA_Data. is not in the selection"),
        (lambda game: game.entity(1)["m_hItems.*"], "is a whole array"),
        (lambda game: game.entity(1).owner, "needs gs.OWNERS"),
        (lambda game: game.deaths(), "needs gs.DEATHS"),
        (lambda game: game.players[0]["xp"], r"needs gs.figures\('xp'\)"),
        (lambda game: game.players[0]["networth"], "Did you mean net_worth"),
        (lambda game: game.before.before, "goes back one step"),
    ],
)
def test_what_was_not_declared_is_refused_even_if_another_reducer_looks_it_up(ask, message):
    script = Script().hero(1, 0, "axe", {"m_iMana": 5})
    script.create(2, "CDOTA_DataRadiant", {"m_vecDataTeam.0000.m_iTotalEarnedXP": 1})
    other = Asks(repr, gs.Selection("*"), gs.DEATHS, gs.OWNERS)
    with pytest.raises(gs.ReducerError, match=message):
        gs.fold(script.stream(), Asks(ask, gs.HEROES), other)


@pytest.mark.parametrize(
    "ask",
    [
        lambda game, hero, player: hero.x,
        lambda game, hero, player: hero.is_spawn,
        lambda game, hero, player: hero.name,
        lambda game, hero, player: hero.before,
        lambda game, hero, player: player.y,
        lambda game, hero, player: player.get("kills"),
        lambda game, hero, player: game.entities(),
        lambda game, hero, player: game.positions(),
        lambda game, hero, player: game.places(0, 1),
        lambda game, hero, player: game.figure_changes("kills"),
    ],
)
def test_what_is_kept_past_its_batch_is_refused(ask):
    script = Script().create(2, "CDOTA_PlayerResource", {"m_vecPlayerTeamData.0000.m_iKills": 1})
    script.at(1).create(3, "Named", name="a").hero(1, 0, "axe", place(9000, 9000)).at(2)
    kept = answers(script.stream(), lambda g: (g, g.entity(1), g.player(0)), gs.DEATHS)[1]
    with pytest.raises(gs.UsageError, match="of an earlier batch"):
        ask(*kept)


@pytest.mark.parametrize(
    "ask",
    [lambda game, field: game.read(field, 0, 1), lambda game, field: game.changes(field).after],
)
def test_a_field_that_the_build_lacks_is_unknown_if_declared_and_else_a_slip(ask):
    source = Script().hero(1, 0, "axe", {"m_iMana": 5}).stream()
    lookup = gs.Selection("CDOTA_Unit_Hero_*", ["m_iMana", "m_flMana"], must_match=False)
    assert np.isnan(answers(source, lambda game: ask(game, "m_flMana"), lookup)).all()
    with pytest.raises(gs.ReducerError, match="m_flMna is not in the selection"):
        answers(source, lambda game: ask(game, "m_flMna"), lookup)


def test_warnings_past_the_limit_are_said_to_be_left_out():
    asks = Asks(lambda game: [game.warn(f"number {n}") for n in range(30)], gs.HEROES)
    warnings = gs.analyze(Script().hero(1, 0, "axe").stream(), [asks]).warnings
    assert sum("number" in each for each in warnings) == 20
    assert "in asks, warnings after the first 20 are left out" in warnings


def test_values_are_pythons_own_without_the_jit_too():
    program = (
        "import gem_stream as gs; from gem_stream.testing import Script;"
        "stream = Script().create(1, 'Creep', {'m_iHealth': 5}).stream();"
        "(batch,) = stream.batches(gs.Selection(looks_up=gs.Selection('Creep')));"
        "print(type(batch.game.entity(1)['m_iHealth']))"
    )
    without_jit = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    shown = subprocess.check_output([sys.executable, "-c", program], env=without_jit, text=True)
    assert shown.strip() == "<class 'int'>"


def test_who_did_it():
    class Who(gs.Reducer):
        selection = gs.Selection(combat="*", looks_up=gs.HEROES)
        columns = {"attacker": int, "source": int, "target": int}

        def on_combat(self, rows, entry, game):
            players = {name: getattr(game, f"{name}_of")(entry) for name in self.columns}
            rows.add(**{name: player and player.slot for name, player in players.items()})

    script = Script().hero(1, 0, "axe").hero(2, 5, "axe").hero(3, 6, "lina")
    script.combat("DAMAGE", attacker=AXE, attacker_team=3, target=LINA)
    script.combat("DAMAGE", attacker="npc_dota_wolf", damage_source=LINA, target=AXE, target_team=2)
    script.combat("DAMAGE", attacker=LINA, is_attacker_illusion=True, target="npc_dota_wolf")
    script.combat("MODIFIER_ADD", attacker=LINA, damage_source=AXE, target=AXE)
    analysis = gs.analyze(script.stream(), [Who()])
    assert analysis.results[0].rows == [(5, 5, 6), (None, 6, 0), (None, 6, None), (6, 6, None)]
    assert "slots 0 and 5 play the same hero" in analysis.warnings[0]


def test_batches_of_a_stream_have_the_view_too():
    script = Script().hero(1, 3, "axe", place(9000, 9100)).at(1).update(1, place(9500, 9100))
    (batch,) = in_one_batch(script).batches(gs.Selection(looks_up=gs.HEROES), start=1)
    positions = batch.game.positions()
    assert positions[:, 3].tolist() == [[9500, 9100]]
    assert np.isnan(np.delete(positions, 3, axis=1)).all()


@needs_real_data
@pytest.mark.parametrize("replay", [REPLAY_2015, REPLAY_2024], ids=lambda path: path.stem)
def test_the_last_state_of_a_real_replay_equals_another_parsers(replay):
    with gzip.open(replay.with_suffix(".entities.jsonl.gz")) as file:
        theirs = [row for row in map(json.loads, file) if "Hero" in row["class"]]
    for batch in gs.open(replay).batches(gs.Selection(looks_up=gs.Selection("*"))):
        game = batch.game
    assert len(theirs) >= 10
    for row in theirs:
        entity = game.entity(row["index"])
        # The other parser reads ticks and signed enums without their sign.
        unsigned = (n for n in row["fields"] if "Tick" not in n and "LoopMode" not in n)
        exact = {n: v for n in unsigned if isinstance(v := row["fields"][n], int | str)}
        assert (entity.class_name, entity.serial) == (row["class"], row["serial"])
        assert {name: entity.get(name) for name in exact} == exact


def test_an_optional_selection_is_warned_of_what_a_log_lacks(tmp_path):
    log, reducer = tmp_path / "a.gemlog", Asks(lambda game: len(game.entities()), gs.HEROES)
    gs.record(at_the_horn().save(tmp_path / "a.dem"), log, classes="CDOTA_Data*")
    with pytest.raises(gs.UsageError, match="which this log did not record"):
        gs.fold(log, reducer)
    reducer.selection = gs.Selection(looks_up=gs.HEROES, is_optional=True)
    analysis = gs.analyze(log, [reducer])
    assert analysis.match.complete and set(analysis.results[0]) == {0}
    assert "asks misses events: CDOTA_Unit_Hero_" in analysis.warnings[-1]
    causes = gs.Causes(analysis.match)
    assert "Record it again" in causes.lacking(gs.OWNERS)
    assert causes.lacking(gs.Selection("CDOTA_DataDire")) is None


@needs_real_data
def test_what_a_recording_starts_with_is_no_spawn():
    """The heroes came into this game 43 s before the recording starts."""
    found = answers(REPLAY_2024, lambda game: [e.is_spawn for e in game.entities()], gs.HEROES)
    assert len(found[0]) >= 10 and not any(found[0])


def test_a_player_or_an_entity_equals_itself_at_another_step():
    def ask(game):
        first, second = game.players
        return len({first, first.before, second}), len({first.entity, game.before.entity(1)})

    script = Script().hero(1, 0, "axe").hero(2, 5, "lina").at(1)
    assert answers(script.stream(), ask, gs.HEROES)[1] == (2, 1)


def test_a_script_with_arrays_and_wide_numbers_can_be_recorded(tmp_path):
    fields = {"v": 2, "v.0001.w.0002": (1.0, 2.0), "v.0000.n": 7, "id": (1 << 64) - 1}
    gs.record(Script().create(1, "Data", fields).stream(), tmp_path / "a.gemlog")
    (created,) = gs.open(tmp_path / "a.gemlog").state()
    assert created.fields == fields

"""Reducers that declare their tables, what a source lacks for them, and their hooks."""

from collections import Counter

import msgspec
import numpy as np
import pytest

import gem_stream as gs
from gem_stream.testing import Script, check_laws
from gem_stream.testing.listed import listed
from gem_stream.views import Section, View
from tests.engine.support import AXE, LINA, Total, duel, records_of
from tests.reducers.helpers import without

HITS, LINES = gs.Selection(combat="DAMAGE"), gs.Selection(messages="ChatMessage")


class BlowsView(View):
    def text(self):
        yield Section(f"{len(self.rows('blows'))} blows in {self.match.time_s:g} s")


class Blows(gs.Reducer):
    selection = gs.Selection(combat="DAMAGE", messages="ChatMessage", looks_up=gs.PLAYERS)
    view = BlowsView
    tables = {
        "blows": gs.Rows({"time_s": gs.GameTime, "slot": gs.Slot, "so_far": int}, needs=HITS),
        "lines": gs.Rows({"text": str}, needs=LINES, without={HITS: "lines lacks its taunts"}),
    }

    class State(gs.State):
        total: int = 0

    def on_combat(self, state, hit, game):
        state.total += hit.value
        state.blows.add(time_s=game, slot=game.source_of(hit), so_far=state.total)

    def on_message(self, state, line):
        state.lines.add(text=line.fields["message_text"])


def with_header(script, **changes):
    header, *rest = records_of(script.stream())
    return listed([msgspec.structs.replace(header, **changes), *rest])


def test_the_engine_makes_the_state_and_the_result():
    (result,) = gs.fold(duel().stream(), Blows())
    assert result.tables()["blows"].rows[0] == (-5, 0, AXE, "radiant", 10)
    assert (len(result.tables()["blows"]), len(result.tables()["lines"])) == (26, 0)
    assert (result.warnings, [type(view) for view in result.views()]) == ((), [BlowsView])
    check_laws(Blows(), duel().stream(), new_process=False)


def test_a_table_whose_needs_are_lacking_is_left_out_with_the_cause():
    script = Script().hero(1, 0, "axe").message("ChatMessage", message_text="gg")
    (result,) = gs.fold(script.stream(), Blows())
    assert list(result.tables()) == ["lines"]
    assert result.warnings == (
        "there is no table blows: the source has no combat log",
        "lines lacks its taunts: the source has no combat log",
    )
    assert [(lack.kind, lack.subject) for lack in result.lacks] == [(gs.LackKind.ABSENT, "combat")]


@pytest.mark.parametrize(
    ("offered", "tables", "cause"),
    [
        ({"combat_types": ("DEATH",)}, ["lines"], "has no DAMAGE entries"),
        ({"message_types": ("ChatEvent",)}, ["blows"], "has no ChatMessage messages"),
    ],
)
def test_a_header_says_what_its_source_can_give(offered, tables, cause):
    (result,) = gs.fold(with_header(duel(), **offered), Blows())
    assert list(result.tables()) == tables and cause in result.warnings[0]


@pytest.mark.parametrize("own", ["illusions are not counted", "the combat log's illusions are not"])
def test_no_wording_of_a_reducers_own_hides_what_the_source_lacks(own):
    class Counted(gs.Result, frozen=True):
        def tables(self):
            return {"hits": gs.Table({"amount": int}, [])}

    class Counts(Total):
        def result(self, state, match):
            return Counted(match=match, warnings=(own,))

    analysis = gs.analyze(Script().hero(1, 0, "axe").stream(), [Counts()])
    assert analysis.warnings == [
        own,
        "the reducer counts misses events: the source has no combat log",
    ]
    assert list(analysis.tables()) == ["players"]


def test_a_result_that_can_carry_no_warning_gives_a_python_one():
    with pytest.warns(gs.ResultWarning, match="the source has no combat log"):
        gs.fold(Script().hero(1, 0, "axe").stream(), Total())


def test_a_late_start_is_a_lack_with_its_stretch():
    late = listed(without(records_of(duel().stream()), None, 1007))
    analysis = gs.analyze(late, [Total(), gs.Window(Total(), 9)])
    assert [[(lack.to_s, lack.is_total) for lack in own] for own in analysis.lacks] == [
        [(7, False)],
        [],
    ]
    assert analysis.warnings == ["the replay starts late, at 0:07: earlier events are missing"]


def test_a_reducer_that_ends_with_the_match_gets_the_last_step_and_no_later_one():
    script = duel(1).at(2).end().combat("DAMAGE", value=100).at(3).combat("DAMAGE", value=1000)
    ending = type("Ending", (Total,), {"ends_with_match": True})()
    assert gs.fold(script.stream(), ending, Total()) == ({"damage": 170}, {"damage": 1170})


def reducer(selection, **methods):
    return type("Mine", (gs.Reducer,), {"selection": selection, "columns": {"n": int}, **methods})()


def counting(self, rows, event):
    rows.add(n=1)


@pytest.mark.parametrize(
    "hook",
    [
        counting,
        lambda self, rows, death, g: rows.add(n=len(g.players) - 1),
        lambda self, rows, death, *, game: rows.add(n=len(game.players) - 1),
        lambda self, rows, death, weight=1: rows.add(n=weight),
        lambda self, game, death: game.add(n=1),
    ],
)
def test_a_hook_is_called_whatever_its_parameters_are_named(hook):
    script = duel(1).at(2).combat("DEATH", target=LINA, is_target_hero=True)
    mine = reducer(HITS, on_combat=lambda self, rows, hit: None, on_death=hook)
    assert gs.fold(script.stream(), mine)[0].rows == [(1,)]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"on_message": counting}, "has on_message, but no messages in its selection"),
        ({"on_modifier": counting}, "has on_modifier, but no modifiers"),
        ({"on_figure": counting}, "has on_figure, but no figures"),
        ({"on_entity": counting}, "has on_entity, but no classes"),
        ({"fold": lambda self, rows, batch: None}, "its fold never calls the hooks"),
    ],
)
def test_a_hook_that_would_never_be_called_is_an_error(methods, message):
    with pytest.raises(gs.UsageError, match=message):
        gs.Run([reducer(HITS, on_combat=counting, **methods)])


def test_a_selection_picks_entries_by_their_names():
    script = duel(1).combat("DAMAGE", attacker=LINA, target="npc_dota_badguys_tower1_mid", value=3)
    towers = gs.Selection(combat="DAMAGE", target=("*_tower*", "*_rax_*"))
    by_hook = reducer(towers, on_combat=lambda self, rows, hit: rows.add(n=hit.value))
    by_fold = reducer(towers, fold=lambda self, rows, batch: rows.extend(n=batch.combat.value))
    assert [table.rows for table in gs.fold(script.stream(), by_hook, by_fold)] == [[(3,)]] * 2


def test_a_figures_changes_are_events():
    kills, seen = "m_vecPlayerTeamData.0005.m_iKills", []
    script = duel(0).create(9, "CDOTA_PlayerResource", {kills: 0})
    script.at(1).update(9, {kills: 0}).at(2).update(9, {kills: 2})

    def on_figure(self, rows, change):
        seen.append((change.name, change.player.hero, change.before, change.rise, change.raw_s))

    gs.fold(script.stream(), reducer(gs.Selection(figures="kills"), on_figure=on_figure))
    assert seen == [("kills", LINA, None, 0, 1000), ("kills", LINA, 0, 2, 1002)]


def test_a_window_ends_on_the_match_as_it_stood():
    class Stands(Total):
        def result(self, state, match):
            return match.time_s, match.facts.over, match.complete

    script = duel(9).at(10).end().at(11)
    assert gs.fold(script.stream(), gs.Window(Stands(), 0, 5), Stands()) == (
        (4, False, True),
        (11, True, True),
    )


def test_a_fold_of_windows_alone_reads_no_further_than_they_go():
    records = iter(records_of(duel().stream()))
    source = listed([])
    source.origin.read = lambda demand: (each for each in records)
    assert gs.fold(source, gs.Window(Total(), 0, 5)) == ({"damage": 50},)
    assert next(records).time_s[0] == 6


def test_the_seventh_law_finds_a_reducer_that_looks_at_its_window():
    class Peeks(Blows):
        def result(self, state, match):
            return [{"is_inside": match.window[1] is not None}]

    with pytest.raises(AssertionError, match=r"law 7 .* in a window that closes at"):
        check_laws(Peeks(), duel().stream(), laws=[7])


def test_the_seventh_law_holds_the_text_too():
    class Telling(View):
        def text(self):
            yield Section(f"until {self.match.window[1]}", "a line")

    with pytest.raises(AssertionError, match=r"law 7 .* the text says"):
        check_laws(type("Tells", (Blows,), {"view": Telling})(), duel().stream(), laws=[7])


def test_each_run_has_its_own_copy_of_a_default():
    class Tally(Blows):
        class State(gs.State):
            by_target: Counter = Counter()
            totals: np.ndarray = np.zeros(1, int)

        def on_combat(self, state, hit):
            state.by_target[hit.target] += 1
            state.totals += hit.value
            state.blows.add(so_far=state.by_target[hit.target] + state.totals[0])

    for _ in range(2):
        (result,) = gs.fold(duel().stream(), Tally())
        assert result.tables()["blows"].rows[-1][-1] == 26 + 260


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"State": type("State", (), {})}, "a subclass of gs.State"),
        ({"tables": {"blows": {"so_far": int}}}, "a gs.Rows or a gs.Sums for each name"),
    ],
)
def test_a_wrong_declaration_is_named(members, message):
    with pytest.raises(gs.ReducerError, match=message):
        gs.Run([type("Wrong", (Blows,), members)()])


def test_a_field_of_a_state_needs_a_type():
    with pytest.raises(TypeError, match="as in `seen: set = "):

        class State(gs.State):
            seen = set()


def test_an_attribute_that_a_checkpoint_would_lose_is_refused(tmp_path):
    class Remembers(Blows):
        def on_combat(self, state, hit):
            state.last = hit.value

    gs.analyze(duel().stream(), run := gs.Run([Remembers()]))
    with pytest.raises(gs.ReducerError, match=r"last was set, but is no field"):
        run.save(tmp_path / "checkpoint")


def test_a_reducer_whose_only_hook_is_misspelt_is_refused():
    class Misspelt(gs.Reducer):
        columns = {"time_s": gs.GameTime}

        def on_deaths(self, rows, death):
            rows.add(time_s=death)

    with pytest.raises(gs.UsageError, match=r"has on_deaths, but the hooks are .* on_death,"):
        gs.Run([Misspelt()])


def test_an_empty_table_is_left_out_if_the_source_lacks_what_a_hook_looks_up():
    class Deaths(gs.Reducer):
        tables = {"deaths": gs.Rows({"time_s": gs.GameTime})}

        def on_death(self, state, death):
            state.deaths.add(time_s=death)

    (result,) = gs.fold(Script().hero(1, 0, "axe").stream(), Deaths())
    assert result.warnings == ("there is no table deaths: the source has no combat log",)
    assert not result.tables()


@pytest.mark.parametrize("name", ["on_deaths", "on_kill"])
def test_a_method_that_only_looks_like_a_hook_is_an_error_beside_a_true_one(name):
    with pytest.raises(gs.UsageError, match=f"has {name}, but the hooks are"):
        gs.Run([reducer(HITS, on_combat=counting, **{name: counting})])


@pytest.mark.parametrize(
    "methods",
    [
        {"on_combat": lambda self, rows, hit: self.on_damage(rows, hit)},
        {"on_combat": lambda self, rows, hit: getattr(self, f"on_{hit.type.lower()}")(rows, hit)},
        {
            "on_combat": lambda self, rows, hit: self.on_damage(rows, hit),
            "fold": lambda self, rows, batch: self.helper(rows, batch),
            "helper": lambda self, rows, batch: gs.Reducer.fold(self, rows, batch),
        },
    ],
)
def test_helpers_may_stand_between_a_fold_and_its_hooks(methods):
    assert len(gs.fold(duel(1).stream(), reducer(HITS, on_damage=counting, **methods))[0]) == 7


def test_a_fold_that_hands_on_to_another_reducer_does_not_call_its_own_hooks():
    def fold(self, rows, batch):
        self.inner.fold(rows, batch)

    with pytest.raises(gs.UsageError, match="its fold never calls the hooks"):
        gs.Run([reducer(HITS, on_combat=counting, fold=fold)])


def test_fold_gives_the_warnings_that_a_plain_result_cannot_carry():
    late = listed(without(records_of(duel().stream()), None, 1007))
    with pytest.warns(gs.ResultWarning, match="starts late, at 0:07"):
        assert gs.fold(late, Total()) == ({"damage": 130},)  # the blows from 0:08 on
    warning = reducer(HITS, on_combat=lambda self, rows, hit, game: game.warn("a doubt"))
    with pytest.warns(gs.ResultWarning, match="in mine, a doubt"):
        gs.fold(duel().stream(), warning)


def test_a_death_after_the_ancient_has_fallen_does_not_count():
    script = duel(1).at(2).end().combat("DEATH", target=LINA, is_target_hero=True)
    script.at(9).combat("DEATH", target=AXE, is_target_hero=True)
    victims = reducer(gs.Selection(), on_death=lambda self, rows, d: rows.add(n=d.victim.slot))
    assert gs.fold(script.stream(), victims)[0].rows == [(5,)]


def test_the_rise_of_a_figure_keeps_its_fraction():
    stuns, rises = "m_vecDataTeam.0000.m_fStuns", []
    script = duel(0).create(9, "CDOTA_DataRadiant", {stuns: 1.0}).at(1).update(9, {stuns: 1.25})
    selection = gs.Selection(figures="m_fStuns")
    gs.fold(script.stream(), reducer(selection, on_figure=lambda s, r, c: rises.append(c.rise)))
    assert rises == [0, 0.25]


@pytest.mark.parametrize("form", ["columns", "result"])
def test_a_view_shows_a_plain_result_too(form):
    class Plain(gs.Reducer):
        selection, view = HITS, BlowsView
        columns = {"value": int}

        def label(self):
            return "blows"

        def on_combat(self, rows, hit):
            rows.add(value=hit.value)

    if form == "result":
        Plain.result = lambda self, rows, match: rows.as_dicts()
    script = Script().at(0).combat("DAMAGE", value=5).at(3).combat("DAMAGE", value=7)
    (result,) = gs.fold(script.stream(), gs.Window(Plain()))
    (view,) = result.views()
    assert [section.title for section in view.text()] == ["2 blows in 3 s"]
    assert result.to_pandas()["value"].tolist() == [5, 7]


def test_asking_for_an_absent_table_names_the_cause():
    (kills,) = gs.fold(Script().hero(1, 0, "axe").at(600).stream(), "kills")
    with pytest.raises(gs.UsageError, match="there is no table: the source has no combat log"):
        kills.to_pandas()

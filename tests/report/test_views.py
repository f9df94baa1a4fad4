"""A user's tables and views, as the commands show them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.output.live import Narrator, page_lines
from gem_stream.simulator import Match
from tests.many.support import batch_here, small_match, small_matches

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "damage_taken.py"
HOSTILE = "<b>\x1b[2J"

MINE = """
import gem_stream as gs
from gem_stream.reducers import Laning, Ledger
from gem_stream.views import *
from markupsafe import Markup

HOSTILE = {hostile!r}

class Result(gs.Result):
    def tables(self):
        return {tables}

    def views(self):
        return {views}

class Mine(gs.Reducer):
    def start(self):
        return []

    def result(self, state, match):
        return Result(match=match)

{more}
"""


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    return small_match(tmp_path_factory.mktemp("views") / "a.dem")


@pytest.fixture
def mine(tmp_path):
    def mine(more="", tables="{}", views="[]", name="Mine"):
        file = tmp_path / "mine.py"
        file.write_text(MINE.format(hostile=HOSTILE, tables=tables, views=views, more=more))
        return f"{file}:{name}"

    return mine


@pytest.fixture
def shown(capsys, tmp_path):
    """What one of the four outputs makes of these reducers."""

    def shown(where, source, *specs):
        options = [word for spec in specs for word in ("--reducer", spec)]
        capsys.readouterr()
        if where == "text":
            assert main(["analyze", str(source), *options]) == 0
            return capsys.readouterr().out
        if where == "report":
            assert main(["report", str(source), *options, "-o", str(tmp_path / "a.html")]) == 0
            return (tmp_path / "a.html").read_text(encoding="utf-8")
        update = gs.Update(gs.analyze(source, [gs.load_reducer(spec) for spec in specs]), None)
        return "\n".join(page_lines(update) if where == "live" else Narrator().lines(update))

    return shown


def test_a_reducer_from_outside_shows_its_text_its_chart_and_its_column(shown, tmp_path):
    match = Match()
    match.horn()
    for slot, damage in (0, 40), (5, 1000), (5, 234):
        match.writer.combat(
            "DAMAGE", target=match.npc_name(slot), value=damage, is_target_hero=True
        )
        match.run(1)
    path, spec = match.save(tmp_path / "a.dem"), f"{EXAMPLE}:DamageTaken"
    text, page, live = (shown(where, path, spec) for where in ("text", "report", "live"))
    assert re.search(r"Damage taken\n-+\nHero +Damage\nDrow Ranger +1,234\nAnti-Mage +40\n", text)
    (chart,) = re.findall(r"<svg.*?</svg>", page, re.DOTALL)
    assert 'aria-label="Damage taken"' in chart and ">Drow Ranger<" in chart and ">1200<" in chart
    assert re.search(r"Drow Ranger .* 1,234$", live, re.MULTILINE)
    assert not any("damage_taken" in output for output in (text, page, live))


@pytest.mark.parametrize("where", ["text", "report", "live", "news"])
def test_a_users_tables_show_whatever_their_names(shown, mine, replay, where):
    names = ["positions", "lane_grid", "draft", "totals", "players"]
    columns = "dict(tick=int, is_pick=bool, team=int, hero_id=int, hero_name=str)"
    tables = f"{{n: gs.Table({columns}, [(1, True, 2, 1, n + '-row')]) for n in {names}}}"
    output = shown(where, replay, mine(tables=tables), "draft")
    assert [name for name in names if f"{name}-row" not in output] == []
    assert "Anti-Mage" in output and "mine_players" in output


@pytest.mark.parametrize("where", ["text", "report"])
def test_lists_are_spelt_out(shown, mine, replay, where):
    rows = "[([1, 2], ['npc_dota_hero_axe', 'x']), ([], None)]"
    tables = f"dict(a=gs.Table(dict(slots=list[int], who=list[str]), {rows}))"
    words = re.sub(r"<[^>]*>", " ", shown(where, replay, mine(tables=tables))).split()
    assert "slots who 1, 2 Axe, x none -" in " ".join(words)


def test_a_long_list_keeps_to_a_terminal_s_page(shown, mine, replay, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    tables = "dict(a=gs.Table(dict(n=int, slots=list[int]), [(7, list(range(100, 150)))]))"
    text = shown("text", replay, mine(tables=tables))
    assert max(map(len, text.splitlines())) <= 80
    assert re.findall(r"\b1\d\d\b", text.partition("slots")[2]) == list(map(str, range(100, 150)))


@pytest.mark.parametrize(("kept", "is_viewed"), [("super().tables()", True), ("{}", False)])
def test_a_subclass_of_a_built_in_result_shows_its_own_tables(shown, mine, replay, kept, is_viewed):
    more = (
        "from msgspec.structs import asdict\n"
        "from gem_stream.reducers import Draft, DraftResult\n"
        f"class More(DraftResult):\n    def tables(self): return {kept} | dict(added=[1])\n"
        "empty = lambda match: Draft().result(Draft().start(), match)\n"
        "Mine.result = lambda self, state, match: More(**asdict(empty(match)))"
    )
    text = shown("text", replay, mine(more))
    assert "added\n---" in text and ("Draft\n---" in text) == is_viewed


HOSTILE_VIEW = """
class Hostile(View):
    def text(self):
        yield Section(HOSTILE, HOSTILE, Grid([HOSTILE], [[HOSTILE]]))

    def report(self):
        from matplotlib.figure import Figure

        text, figure = Markup(HOSTILE), Figure()
        figure.suptitle(text + "日本語")
        parts = Grid([text], [[text]]), Gallery([(figure, text)]), Key(text, {text: ["red"]})
        yield Section(text, text, Sides(text, text), *parts)

    def live(self):
        return LivePage([HOSTILE], {HOSTILE: {0: HOSTILE}}, {HOSTILE: {}}, [HOSTILE])

    def moments(self):
        yield Moment(HOSTILE, HOSTILE, 0, weight="major")
"""


@pytest.mark.parametrize(
    ("where", "count"), {"text": 5, "report": 12, "live": 5, "news": 1}.items()
)
def test_whatever_a_view_gives_stays_text(shown, mine, replay, where, count):
    output = shown(where, replay, mine(HOSTILE_VIEW, views="[Hostile(self)]"))
    assert output.count(r"&lt;b&gt;\x1b[2J" if where == "report" else r"<b>\x1b[2J") == count
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("command", "method", "cause"),
    [
        ("analyze", "def text(self): yield 1 / 0", "to show its text: ZeroDivisionError"),
        ("analyze", "def text(self): return ['a']", "gs.views.Section, not 'a'"),
        ("analyze", "def text(self): yield Section('a', Grid('ab', [[1]]))", "needs 2 cells"),
        ("analyze", "def moments(self): yield 'a'", "gs.views.Moment, not 'a'"),
        ("report", "def report(self): yield Section('a', 1)", "a part of type int"),
        ("report", """def report(self): yield Section('a', Key('', {'': ['">']}))""", "Invalid"),
    ],
)
def test_a_views_fault_is_blamed_on_its_reducer(
    mine, replay, capsys, tmp_path, command, method, cause
):
    spec = mine(f"class Bad(View):\n    {method}", views="[Bad(self)]")
    page = ["-o", str(tmp_path / "a.html")] * (command == "report")
    assert main([command, str(replay), "-r", spec, *page]) == 1
    *traceback, last = capsys.readouterr().err.splitlines()
    assert last.startswith("error: the reducer mine failed") and cause in last
    assert "1 / 0" not in method or "mine.py" in traceback[1]
    assert not (tmp_path / "a.html").exists()


HALVES = """
early = gs.Window(Ledger(), 0, 30)

class Both(gs.Result):
    parts: tuple

    def tables(self):
        early, whole = (each.tables()["totals"] for each in self.parts)
        return {"own": [7], "early": early, "whole": whole}

    def views(self):
        return [view for each in self.parts for view in each.views()]

class Halves(gs.Composition):
    def parts(self):
        return early, Ledger()

    def combine(self, results, match):
        return Both(match=match, parts=tuple(results))
"""


def test_two_results_of_one_kind_both_show(shown, mine, replay):
    specs = mine(HALVES, name="early"), "ledger"
    text, page, live, news = (shown(w, replay, *specs) for w in ("text", "report", "live", "news"))
    for label in "ledger_from_0_to_30", "ledger":
        assert f"Totals ({label})" in text and f"<h2>Lead ({label})</h2>" in page
        assert f"{label}:\nNet worth lead" in live
    minutes = re.findall(r"(\d:00)  Net worth lead: .* \((\w+)\)", news)
    assert minutes[-2:] == [("0:00", "ledger"), ("1:00", "ledger")]
    assert ("1:00", "ledger_from_0_to_30") not in minutes


def test_a_composition_shows_its_parts_views_and_its_own_tables(shown, mine, replay):
    titles = re.findall(r"(.+)\n--+\n", shown("text", replay, mine(HALVES, name="Halves")))
    assert [title for title in titles if not title.startswith(("Net", "Lane"))] == [
        "Players",
        "Totals (halves 1)",
        "Totals (halves 2)",
        "own",
    ]


SUMMING = """
class Count(Summary):
    def text(self):
        rows = self.rows_of("lane_gaps")
        yield Section("Mine", str(sorted((row["match_id"], row["value"]) for row in rows)))

    report = text

Mine.across_matches = lambda self, rows_of: Count(rows_of)
"""


def test_each_reducer_sums_up_its_own_tables(shown, mine, tmp_path, capsys):
    small_matches(tmp_path / "in", 2)
    specs = mine(SUMMING, tables="dict(lane_gaps=[7])"), "laning"
    page = shown("report", tmp_path / "in", *specs)
    assert "[(1, 7), (2, 7)]" in page and "leader stay ahead?" in page
    batch_here(tmp_path / "in", tmp_path / "out", specs)
    capsys.readouterr()
    main(
        ["batch", str(tmp_path / "in"), "-o", str(tmp_path / "out"), "-r", specs[0], "-r", specs[1]]
    )
    out = capsys.readouterr().out
    assert "had read 2 of them" in out and "[(1, 7), (2, 7)]" in out and "Median gap" in out


def test_text_loads_no_library_for_charts(replay):
    program = (
        "import sys; from gem_stream.cli import main; main(['analyze', sys.argv[1]]);"
        "sys.exit(any(name in sys.modules for name in ('matplotlib', 'jinja2')))"
    )
    done = subprocess.run([sys.executable, "-c", program, replay], capture_output=True, text=True)
    assert done.returncode == 0 and "Scoreboard" in done.stdout

"""Scouting reports, against the truth of a simulated season."""

import json
import shutil
from collections import Counter
from statistics import median

import pytest
from gem_stream.reducers.scouting.report import sections
from gem_stream.reducers.scouting.subject import find

import gem_stream as gs
from gem_stream.queries.folders import BestCopies
from gem_stream.queries.sources import Sources
from gem_stream.simulator import write_season
from gem_stream.views import Grid, Section
from tests.cli.conftest import run  # noqa: F401
from tests.many.support import batch_here, cut_copy, small_match
from tests.pictures import png

# ruff: noqa: F811
pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")

TEAM = "Tin Herons"
REDUCERS = "draft roles scoreboard items laning ledger wards landmarks smokes objectives"
ENEMY = {"radiant": "dire", "dire": "radiant"}


class Played:
    """The truth of one of the team's matches."""

    def __init__(self, truth):
        self.match, self.tables = truth["match"], truth["tables"]
        self.side = "radiant" if self.match["radiant_team"] == TEAM else "dire"
        self.won = (self.match["winner"] == 2) == (self.side == "radiant")

    def rows(self, table, **equal):
        return [row for row in self.tables[table] if equal.items() <= row.items()]

    def of_player(self, name, table, **equal):
        return self.rows(table, slot=self.rows("players", name=name)[0]["slot"], **equal)


class Season:
    def __init__(self, folder, matches, minutes):
        self.replays = write_season(folder / "replays", matches, minutes, truth=folder / "t.json")
        truths = json.loads((folder / "t.json").read_bytes())
        self.played = [Played(each) for each in truths if TEAM in each["match"].values()]
        self.batch = folder / "batch"
        batch_here(self.replays, self.batch, REDUCERS.split())
        self.team = grids(stored(self.batch), TEAM)


@pytest.fixture(scope="module", params=[(4, 12), pytest.param((9, 27), marks=pytest.mark.slow)])
def season(request, tmp_path_factory):
    return Season(tmp_path_factory.mktemp("season"), *request.param)


def stored(folder):
    return BestCopies(Sources([folder]).folders).matches()


def grids(matches, name, is_player=False):
    """By the title of each section and panel: its rows by their first cell, and its words."""
    found = {}

    def take(section):
        rows = found[section.title] = {"words": [p for p in section.parts if isinstance(p, str)]}
        for part in section.parts:
            if isinstance(part, Section):
                take(part)
            elif isinstance(part, Grid):
                for at, (first, *cells) in enumerate(part.rows):
                    rows[first] = [*cells, *part.notes[at : at + 1]]

    for section in sections(find(matches, name, is_player)):
        take(section)
    return found


def record(played):
    return f"{sum(each.won for each in played)}\N{EN DASH}{sum(not each.won for each in played)}"


def test_the_record(season):
    played = season.played
    for title, own in {
        "All": played,
        "As Dire": [each for each in played if each.side == "dire"],
        "With first pick": [
            p for p in played if p.rows("draft", is_pick=True)[0]["side"] == p.side
        ],
    }.items():
        assert season.team["Overall"].get(title, [0, record([])])[:2] == [len(own), record(own)]


@pytest.mark.parametrize(
    ("title", "is_pick", "is_own"),
    [
        ("Their bans", False, True),
        ("Bans against them", False, False),
        ("Their picks", True, True),
        ("Picks against them", True, False),
    ],
)
def test_the_draft(season, title, is_pick, is_own):
    chosen = [
        (gs.display_name(row["hero"]), row["phase"], each)
        for each in season.played
        for row in each.rows(
            "draft", is_pick=is_pick, side=each.side if is_own else ENEMY[each.side]
        )
    ]
    shown = dict(season.team[f"{title}, in {len(season.played)} matches"])
    del shown["words"]
    for hero, cells in shown.items():
        phases = Counter(phase for name, phase, _ in chosen if name == hero)
        when = [each for name, _, each in chosen if name == hero]
        assert cells == [*(phases[n] or "" for n in (1, 2, 3)), len(when), record(when)]
    most = Counter(name for name, _, _ in chosen).most_common(8)
    assert [cells[3] for cells in shown.values()][:8] == [times for _, times in most]


def test_a_players_position_heroes_and_items(season):
    played, count, shown = season.played, len(season.played), season.team["Marsh"]
    assert shown["words"][0] == f"Position 2 in {count} of {count} matches."
    heroes = Counter(
        gs.display_name(each.rows("players", name="Marsh")[0]["hero"]) for each in played
    )
    assert {hero: shown[hero][0] for hero in heroes} == heroes
    cells = shown.get("All heroes") or shown[next(iter(heroes))]
    bought = [p.of_player("Marsh", "purchases", item="item_power_treads")[0] for p in played]
    usual = gs.format_time(median(row["time_s"] for row in bought))
    assert cells[-1].startswith(f"Power Treads {usual} ({count}/{count})")
    kills = sum(each.of_player("Marsh", "scoreboard")[0]["kills"] for each in played)
    assert cells[2].startswith(f"{kills / count:.1f}/")


@pytest.mark.parametrize(("title", "second"), [("At 6:00", 360), ("At 10:00", 600)])
def test_the_lanes(season, title, second):
    for name, lanes in {"Safe lane": ("bot", "top"), "Off lane": ("top", "bot")}.items():
        leads = [
            each.rows("lane_gaps", lane=lanes[0])[0][f"gap_{second}"]
            if each.side == "radiant"
            else -each.rows("lane_gaps", lane=lanes[1])[0][f"gap_{second}"]
            for each in season.played
        ]
        expected = [len(leads), sum(lead > 0 for lead in leads), f"{round(median(leads)):+,}"]
        assert season.team[title][name][:3] == expected


@pytest.mark.parametrize("side", ENEMY)
def test_the_wards(season, side):
    played = [each for each in season.played if each.side == side]
    early = [w for each in played for w in each.rows("wards", side=side) if w["time_s"] < 600]
    fates = [ward["fate"] for ward in early if ward["kind"] == "observer"]
    means = [f"{n / len(played):.1f}" for n in (len(fates), len(early) - len(fates))]
    killed = f"{fates.count('killed')} of {len(fates)}"
    assert season.team[f"Wards as {side.title()}"]["Before 10:00"] == [len(played), *means, killed]


def test_smokes_and_roshan(season):
    played = season.played
    for title, sides in ("Their own", {s: s for s in ENEMY}), ("The opponents'", ENEMY):
        smokes = [row for each in played for row in each.rows("smokes", side=sides[each.side])]
        won = sum(row["kills"] > row["deaths"] for row in smokes)
        assert season.team[title]["All"][:3] == [len(played), len(smokes), won]
    for title, is_own in ("The team", True), ("The opponents", False):
        taken = [
            [(row["side"] == each.side) == is_own for row in each.rows("objectives", kind="roshan")]
            for each in played
        ]
        first = [each for each, own in zip(played, taken, strict=True) if own[:1] == [True]]
        kills, _, firsts, _, then = season.team["Roshan"][title]
        assert (kills, firsts, then) == (sum(map(sum, taken)), len(first), record(first))


def test_a_players_page_has_their_own_figures(season):
    played, shown = season.played, grids(stored(season.batch), "eel", is_player=True)
    worths = [each.of_player("Eel", "ledger", minute=10)[0]["net_worth"] for each in played]
    assert shown["The player's own"]["10:00"][:2] == [len(played), f"{round(median(worths)):,}"]
    assert shown["At 10:00"].keys() == {"words", "Safe lane"}
    dire = [each for each in played if each.side == "dire"]
    wards = [w for each in dire for w in each.of_player("Eel", "wards", kind="observer")]
    early = sum(ward["time_s"] < 600 for ward in wards)
    assert shown["Wards as Dire"]["Before 10:00"][-1].endswith(f" of {early}")


def test_wards_of_unknown_fate_do_not_count_as_unharmed(season):
    matches = [
        {**each, "wards": [row | {"fate": row["fate"] and "unknown"} for row in each["wards"]]}
        for each in stored(season.batch)
    ]
    assert grids(matches, TEAM)["Wards as Dire"]["Before 10:00"][-1] == "-"


def test_a_season_keeps_its_players_and_habits(season):
    rosters = {
        frozenset((row["name"], row["account_id"]) for row in each.rows("players", side=each.side))
        for each in season.played
    }
    assert len(rosters) == 1
    bans = [r for p in season.played for r in p.rows("draft", side=p.side, is_pick=False, phase=1)]
    assert len({row["hero"] for row in bans}) <= 6 < len(bans)


@pytest.mark.parametrize(
    "flaw", [{"first_s": 300.0}, {"complete": False}, {"over": False, "winner": None}]
)
def test_a_partial_match_counts_in_the_draft_alone(season, flaw):
    matches = [dict(each) for each in stored(season.batch)]
    matches[0]["matches"] = [matches[0]["matches"][0] | flaw]
    shown, count = grids(matches, TEAM), len(season.played)
    assert f"Their bans, in {count} matches" in shown
    rows = shown["Overall"]["All"], shown["At 6:00"]["Mid"], shown["Their own"]["All"]
    assert [cells[0] for cells in rows] == [count - 1] * 3
    assert shown["Roshan"]["words"][0].startswith(f"In {count - 1} matches")
    assert shown["Marsh"]["words"][0].endswith(f"of {count - 1} matches.")


def test_the_command_counts_a_copy_once_and_names_what_is_partial(season, run, tmp_path):
    shutil.copy(season.replays[0], tmp_path / "copy.dem")
    gs.record(season.replays[0], tmp_path / "copy.gemlog")
    cut_copy(season.replays[1], tmp_path / "cut.dem", 0.5)
    (tmp_path / "bad.dem").write_text("no replay")
    done = run("report", tmp_path, "--team", "TIN HERONS", "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert done.code == 4 and "cut.dem is partial" in done.err and "bad.dem" in done.err
    assert "Scouted in 2 matches" in page and "In 1 match." in page and "bad.dem" in page
    assert "Partial: stops before the end" in page and "Simulated data" in page
    assert str(tmp_path) not in page


def test_the_page_has_the_icons_that_it_uses(season, run, tmp_path, monkeypatch):
    monkeypatch.setenv("GEM_STREAM_ART", str(tmp_path))
    (tmp_path / "items").mkdir()
    (tmp_path / "items" / "power_treads.png").write_bytes(png(1))
    assert run("report", season.batch, "--player", "Marsh", "-o", tmp_path / "a.html").code == 0
    assert (tmp_path / "a.html").read_text(encoding="utf-8").count("data:image/png") == 1


def test_a_batch_with_few_tables_gives_what_it_can(run, tmp_path):
    name = "<b>Ax</b>"
    batch_here([small_match(tmp_path / "a.dem", names=[name, *"bcdefghij"])], tmp_path / "batch")
    done = run("report", tmp_path / "batch", "--player", name, "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    (problem,) = (line for line in done.err.splitlines() if "left out of" in line)
    assert done.code == 4 and "smokes, wards" in problem and "`-r all`" in problem
    assert "No whole match tells this." in page and name not in page and "&lt;b&gt;Ax" in page
    done = run("report", tmp_path / "batch", "--team", "x", "-o", tmp_path / "b.html")
    assert done.code == 2 and "try --player" in done.err and not (tmp_path / "b.html").exists()


def meeting(match_id, radiant, dire):
    row = dict.fromkeys(("winner", "duration_s", "time_s", "end_time")) | {"match_id": match_id}
    for side, (name, team_id) in zip(ENEMY, (radiant, dire), strict=True):
        row |= {f"{side}_team": name, f"{side}_team_id": team_id}
    return {"matches": [row]}


LEAGUE = [
    meeting(1, ("Café Frogs", 1), ("Team One", 2)),
    meeting(2, ("Toads", 1), ("Team One Academy", 3)),
    meeting(3, ("Toads", None), ("Twins", 4)),
    meeting(4, ("Twins", 5), (None, None)),
]


@pytest.mark.parametrize(
    ("wanted", "name", "matches"),
    [
        ("1", "Toads", 3),
        (" CAFE  frogs", "Toads", 3),
        ("team one", "Team One", 1),
        ("academy", "Team One Academy", 1),
    ],
)
def test_a_name_or_an_id_is_found(wanted, name, matches):
    found = find(LEAGUE, wanted, is_player=False)
    assert (found.name, len(found.games)) == (name, matches)


@pytest.mark.parametrize(
    ("wanted", "said"),
    [
        ("twins", r"several teams.*Twins \(id \d, 1 match\), Twins"),
        ("team", "several teams.*Team One .*Academy"),
        ("og", "no team is called 'og' in 4 matches"),
        ("twinz", r"The choices are Twins \(id"),
        ("", "no team is called"),
    ],
)
def test_a_name_that_fits_none_or_several_offers_the_choices(wanted, said):
    with pytest.raises(gs.UsageError, match=said):
        find(LEAGUE, wanted, is_player=False)

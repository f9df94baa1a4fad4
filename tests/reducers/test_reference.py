"""`gem-stream tables` explains each column that a built-in reducer gives."""

import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.engine.registry import OURS
from gem_stream.tables.meanings import meanings_of
from tests.simulated import simulated

OWN = '''
import gem_stream as gs

class Towers(gs.Reducer):
    """Who took each tower."""

    tables = {
        "towers": gs.Rows(
            {"time_s": gs.GameTime, "x": float, "y": float, "lane": str, "tier": int},
            "lane",
            about="""A row for each tower.

            lane: top, mid
                or bot.
            x, y: where it stood.

            Note: denies count too.
            """,
        )
    }

early = gs.Window(Towers(), 0, 600)
'''


def printed(capfd, *names):
    assert main(["tables", *names]) == 0
    return capfd.readouterr().out


@pytest.mark.parametrize("name", OURS)
def test_each_column_has_a_meaning(name):
    tables = gs.load_reducer(name).tables
    assert tables
    for table, rows in tables.items():
        paragraphs, columns = meanings_of(rows)
        assert paragraphs and paragraphs[0].startswith("A row for "), table
        assert [names for names, meaning in columns.items() if not meaning] == [], table


def test_the_declared_columns_are_those_of_a_real_result():
    reducers = [gs.load_reducer(name) for name in OURS if name not in ("opendota", "verify")]
    found = gs.analyze(simulated().path, reducers, until="2:00").tables()
    declared = {name: rows for each in reducers for name, rows in each.tables.items()}
    assert declared.keys() == found.keys() - {"players"}
    for name, rows in declared.items():
        assert (rows.shown_columns, rows.key) == (found[name].columns, found[name].key), name


@pytest.mark.parametrize("name", ["Towers", "early"])
def test_a_users_table_is_explained_as_it_was_declared(name, tmp_path, capfd):
    (tmp_path / "own.py").write_text(OWN)
    assert printed(capfd, f"{tmp_path / 'own.py'}:{name}").splitlines()[3:] == [
        "Who took each tower.",
        "",
        "towers  (key: lane)",
        "-------------------",
        "",
        "A row for each tower.",
        "",
        "  time_s (float): when, in seconds from the horn.",
        "  x, y (float): where it stood.",
        "  lane (str): top, mid or bot.",
        "  tier (int)",
        "",
        "Note: denies count too.",
    ]


def test_the_list_has_each_table_and_a_table_is_found_by_its_own_name(capfd):
    listed = {line.split()[0] for line in printed(capfd).splitlines() if line.startswith("  ")}
    assert listed >= {"wards", "buybacks", "players", "matches", "outcomes", "combat", "catalog"}
    text = printed(capfd, "buybacks")
    assert text.startswith("-r kills\n") and "cost (int)" in text and "is_first_blood" not in text


def test_a_misspelt_name_gets_the_nearest(capfd):
    assert main(["tables", "Buyback"]) == 2
    assert "Did you mean buybacks" in capfd.readouterr().err

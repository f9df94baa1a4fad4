"""Folders that the releases wrote still open, whole.

Each fixture is from its release's own commands, over simulated matches in which slot 0 is worth as
much as the match's id. `in` has matches 1 and 2, a cut copy of 3, a file of junk and, for the
second release, the log of a tail that joined match 4 late. `whole` has the whole of 3 and 4.

    batch in -o season -r draft; batch in -o season -r ledger
    analyze in/001.dem -r draft -r ledger -o FORMAT --format FORMAT
"""

import tarfile
from pathlib import Path

import pytest

from tests.cli.conftest import run  # noqa: F401
from tests.many.support import WORTHS, batch_here, files_in, rows, small_match, statuses, worths

# ruff: noqa: F811
IDS = {"8551473": [1, 2, 3], "5b98559": [1, 2, 3, 4]}


@pytest.fixture(params=IDS)
def ids(request, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parent / f"fixtures/release-{request.param}.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return IDS[request.param]


SEASON = Path("season")


@pytest.mark.parametrize("has_record", [True, False])
def test_a_query_finds_every_row_and_changes_nothing(run, ids, has_record):
    if not has_record:
        (SEASON / ".batch.sqlite").unlink()
    before = files_in(SEASON)
    for table in "draft", "ledger", "totals", "players", "matches":
        done = run("sql", f"FROM {table}", SEASON, "--format", "json")
        assert done.lines == rows(SEASON, table) != []
    assert done.code == 4 and "003.dem is partial" in done.err and "junk.dem is left" in done.err
    assert run("sql", "FROM outcomes", SEASON, "--format", "json").lines == rows(SEASON, "outcomes")
    assert files_in(SEASON) == before


def test_a_player_is_scouted_in_the_whole_matches(run, ids):
    assert run("report", SEASON, "--player", "player 0", "-o", "a.html").code == 4
    page = Path("a.html").read_text(encoding="utf-8")
    assert f"Scouted in {len(ids)} matches" in page
    assert f"{len(ids) - 2} of {len(ids)} matches: cut short" in page


def test_a_folder_whose_batch_was_killed_says_so_until_the_next_run(run, ids):
    assert "was killed" not in run("sql", WORTHS, SEASON).err
    (SEASON / "outcomes" / "outcomes.parquet").unlink()
    assert "was killed" in run("sql", WORTHS, SEASON).err
    batch_here("in", SEASON)
    assert "was killed" not in run("sql", WORTHS, SEASON).err


def test_a_query_takes_better_copies_in_place_of_the_stored(run, ids):
    done = run("sql", WORTHS, SEASON, "whole", "-j1", "--format", "json")
    assert [line["net_worth"] for line in done.lines] == ids
    assert "partial" not in done.err and "first_s" not in done.err


def test_a_batch_renews_the_rows_from_moved_replays_and_keeps_the_other_tables(ids):
    draft = rows(SEASON, "draft")
    outcomes = batch_here("in", SEASON)
    stored = ["written", "written", "partial", "written"][: len(ids)]
    assert statuses(outcomes) == [*stored, "failed"]
    assert worths(SEASON) == [(n, n) for n in ids]
    assert rows(SEASON, "draft") == draft and not (SEASON / ".outdated").exists()
    batch_here("whole", SEASON)
    covered = [(row["complete"], row["first_s"]) for row in rows(SEASON, "matches")]
    assert covered == [(True, None)] * len(ids)
    assert {row["match_id"] for row in rows(SEASON / ".outdated", "draft")} == {*ids[2:]}


def test_an_edit_is_noticed_once_a_run_has_brought_the_record_up_to_date(run, ids):
    batch_here("in", SEASON)
    first, second, *_ = sorted(SEASON.glob("draft/*"))
    first.write_bytes(second.read_bytes())
    assert f"{first} is left out" in run("sql", "FROM draft", SEASON).err


def test_rows_whose_replays_are_gone_stay_and_can_be_queried_with_new_ones(run, ids):
    before, new = rows(SEASON, "totals"), small_match(Path("new.dem"), 9, worth=9)
    done = run("batch", new, "-o", SEASON, "-r", "ledger", "-j1")
    assert done.code == 2 and f"the replays of {len(ids)} of their matches are gone" in done.err
    assert rows(SEASON, "totals") == before
    assert "new.dem" not in run("sql", WORTHS, SEASON).err
    late = [row["match_id"] for row in rows(SEASON, "matches") if row.get("first_s")]
    assert late == ids[3:]
    batch_here(new, "next")
    done = run("sql", WORTHS, SEASON, "next", "--format", "json")
    assert [line["net_worth"] for line in done.lines] == [*ids, 9]
    assert "totals has rows from different reducers, parameters or code" in done.err


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_analyze_goes_on_in_its_folder_and_loses_nothing(run, ids, format):
    folder = Path(format)
    (folder / "mine.csv").write_text("match_id,note\n1,mine\n")
    before = files_in(folder)
    done = run("analyze", "in/002.dem", "-r", "ledger", "-o", folder, "--format", format)
    assert done.code == 0 and f"kept no record of their match: draft.{format}\n" in done.err
    assert files_in(folder / ".outdated") | {"mine.csv": before["mine.csv"]} == before
    assert (folder / "mine.csv").exists() and not (folder / f"draft.{format}").exists()

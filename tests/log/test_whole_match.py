"""What a log keeps of messages, modifiers and the summary, and what it says when it lacks them."""

import json

import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.simulator import Match
from gem_stream.testing import Script
from tests.events.whole_match import LINES, Buffs, Lines, opened, replay
from tests.live.support import MockRelay, cut_up, fulls
from tests.log.streams import changed
from tests.log.test_format import MATCH as OLD_LOG

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")


@pytest.fixture
def dem(tmp_path):
    (tmp_path / "match.dem").write_bytes(replay())
    return tmp_path / "match.dem"


@pytest.fixture
def log(dem):
    gs.record(dem, dem.with_suffix(".gemlog"))
    return dem.with_suffix(".gemlog")


def tables(source):
    return gs.analyze(source, [Lines(), Buffs()]).tables()


def types(source):
    return {each.type for each in gs.open(source).events(messages="*")}


def without_new_keys(log):
    """Gives the log a header that promises what the first release's did."""
    promise = {"has_messages": False, "omitted_messages": [], "has_modifiers": False}
    log.write_bytes(changed(log.read_bytes(), 0, lambda parts: parts[0].update(promise)))


def test_a_log_keeps_all_but_voice_unless_that_is_asked_for(dem, log, tmp_path):
    assert tables(log) == tables(dem)
    with pytest.warns(gs.ResultWarning, match=r"VoiceData.*Record it again with --message"):
        assert types(log) == {"ChatMessage", "MatchDetails", "3000"}
    assert main(["record", str(dem), "-o", str(tmp_path / "all"), "--message", "Voice*"]) == 0
    assert types(tmp_path / "all") == types(dem) > types(log)
    with pytest.raises(gs.UsageError, match="did not record"):
        gs.record(log, tmp_path / "more", messages="VoiceData")


def test_a_log_keeps_the_whole_closing_summary(tmp_path):
    writer = Match().writer
    # League 5, Dire's id 8 and its tag, a bot, and a field 15 that we do not know.
    game = b"\x28\x05\x40\x08\x52\x02OG\x22\x05\x12\x01x\x18\x01\x78\x01"
    writer.file_info.game.dota.MergeFromString(game)
    gs.record(opened(writer.to_bytes()), tmp_path / "a.gemlog")
    summary = gs.open(tmp_path / "a.gemlog").info().end.file_info
    assert (summary.league_id, summary.dire_team_id, summary.dire_team_tag) == (5, 8, "OG")
    assert (summary.players[-1].name, summary.players[-1].is_bot) == ("x", True)
    assert summary.radiant_team_id is None and summary.data.endswith(b"\x78\x01")


def test_an_old_log_gives_a_warning_and_no_empty_table(tmp_path):
    gs.record(OLD_LOG, tmp_path / "again.gemlog")
    for source in OLD_LOG, tmp_path / "again.gemlog":
        with pytest.warns(gs.ResultWarning, match="Record it again"):
            analysis = gs.analyze(source, [Lines(), gs.Window(Buffs(), 1e5), "draft"])
        assert list(analysis.tables()) == ["players", "draft"] and analysis.match.complete
        for selection in Lines.selection, gs.MODIFIERS:
            assert "Record it again" in gs.Causes(analysis.match).lacking(selection)


def test_the_view_of_an_old_log_does_not_know_the_modifiers():
    *_, last = gs.open(OLD_LOG).batches(Buffs.selection)
    assert last.game.player(0).entity.modifiers is None


def test_a_checkpoint_made_from_an_old_log_misses_nothing_on_the_replay(dem, log, tmp_path):
    without_new_keys(log)
    run = gs.Run([Lines()])
    gs.analyze(log, run, until=60)
    run.save(tmp_path / "saved")
    resumed = gs.analyze(dem, gs.Run.resume(tmp_path / "saved", [Lines()]))
    assert not resumed.warnings and resumed.tables() == gs.analyze(dem, [Lines()]).tables()


def test_a_tail_gives_both_kinds_and_records_as_record_does(dem, log, tmp_path):
    dem.write_bytes(replay()[: len(replay()) * 3 // 4])
    list(gs.tail(dem, record=tmp_path / "tailed", idle_timeout=0.2))
    dem.write_bytes(replay())
    *_, last = gs.tail(dem, Lines(), Buffs(), record=tmp_path / "tailed")
    assert last.tables() == tables(tmp_path / "tailed") == tables(log)
    assert gs.open(tmp_path / "tailed").header == gs.open(log).header
    assert types(tmp_path / "tailed") == types(log)


def test_a_broadcast_gives_both_kinds_even_if_it_is_joined_late(dem):
    held = cut_up(replay())
    with MockRelay(held) as relay:
        assert tables(relay.url) == tables(dem)
    late = {
        path: body
        for path, body in held.items()
        if not 0 < int(path.split("/")[0]) < fulls(held)[3]
    }
    with MockRelay(late) as relay:
        first, *_, last = gs.open(relay.url).events(modifiers="*lasting")
    assert (first.change, last.change, last.stacks) == ("begun", "changed", len(LINES))
    assert first.stacks > 1


def test_events_prints_fields_or_bytes_and_chat_stays_text(tmp_path, capsys):
    script = Script().create(1, "CThing").modifier(1, "modifier_a", duration_s=0.1)
    script.message("ChatMessage", b"\x1a\x04\x1b\xc2\x9b\xff").message(3000, b"new")
    gs.record(script.stream(), log := str(tmp_path / "a.gemlog"))
    assert main(["events", log, "--message", "612", "--message", "3000", "--modifier", "*_a"]) == 0
    out = capsys.readouterr().out
    chat, unknown, modifier = map(json.loads, out.splitlines())
    assert out.isascii() and "\x1b" not in out
    assert (chat["kind"], chat["type"], chat["id"]) == ("message", "ChatMessage", 612)
    assert chat["fields"] == {"source_player_id": -1, "message_text": "\x1b\x9b\ufffd"}
    assert unknown["data"] == "bmV3" and "fields" not in unknown and "data" not in chat
    assert (modifier["kind"], modifier["name"], modifier["duration_s"]) == (
        "modifier",
        "modifier_a",
        0.1,
    )

"""`gs.open`: what is selected, between which times, and that no loss is silent."""

import io
import sys
import warnings

import pytest

import gem_stream as gs
from gem_stream.stream.stream import Stream
from tests.simulated import simulated
from tests.stream.scripted import DEATH_S, FIRST_S, HERO, LAST_S, health_at, scripted, tick_of

pytestmark = pytest.mark.filterwarnings("error::gem_stream.errors.ResultWarning")


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    path = tmp_path_factory.mktemp("stream") / "match.dem"
    path.write_bytes(scripted())
    return path


@pytest.fixture(scope="module", params=["replay", "log"])
def stream(request, replay):
    if request.param == "replay":
        return gs.open(replay)
    gs.record(replay, replay.with_suffix(".gemlog"), force=True)
    return gs.open(replay.with_suffix(".gemlog"))


@pytest.fixture
def piped(replay, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(replay.read_bytes())))
    return gs.open("-")


@pytest.fixture
def gapped(tmp_path):
    (tmp_path / "gap.dem").write_bytes(scripted(lost=range(15, 20)))
    return gs.open(tmp_path / "gap.dem")


class Spy:
    """Notes what is demanded of an origin, and how much of it is read."""

    def __init__(self, origin):
        self.origin, self.demands, self.records = origin, [], []

    def __getattr__(self, name):
        return getattr(self.origin, name)

    def read(self, demand):
        self.demands.append(demand)
        for record in self.origin.read(demand):
            self.records.append(record)
            yield record


def healths(stream, **times):
    return [event.fields["m_iHealth"] for event in stream.events(HERO, "m_iHealth", **times)]


def kinds(events):
    return {event.kind for event in events}


def test_naming_nothing_gives_everything_in_order(stream):
    events = list(stream.events())
    assert kinds(events) == {"created", "updated", "combat"}
    assert [event.tick for event in events] == sorted(event.tick for event in events)


def test_classes_alone_leave_out_the_combat_log(stream):
    assert {event.class_name for event in stream.events(classes=HERO)} == {HERO}


def test_combat_alone_leaves_out_the_entities(stream):
    (death,) = stream.events(combat="DEATH")
    assert (death.attacker, death.time_s) == ("npc_dota_hero_antimage", DEATH_S)


def test_both_can_be_asked_for(stream):
    assert kinds(stream.events(HERO, combat="DEATH")) == {"created", "updated", "combat"}
    assert kinds(stream.events(HERO, kinds=["updated", "combat"])) == {"updated", "combat"}


def test_fields_alone_give_only_the_classes_that_have_them(stream):
    events = list(stream.events(fields="m_vecDataTeam.0000.m_iNetWorth"))
    assert {event.class_name for event in events} == {"CDOTA_DataRadiant", "CDOTA_DataDire"}
    assert events[-1].fields == {"m_vecDataTeam.0000.m_iNetWorth": 600 + LAST_S}


def test_kinds_narrow_what_is_decoded(replay):
    spy = Spy(gs.open(replay).origin)
    assert kinds(Stream(spy).events(kinds="combat")) == {"combat"}
    assert spy.demands[0].selections == (gs.Selection(combat="*"),)


def test_the_horn_comes_when_asked_for(stream):
    assert [event.tick for event in stream.events(kinds="horn")] == [tick_of(0)]


@pytest.mark.parametrize(
    ("start", "until", "first", "last"),
    [
        (None, None, FIRST_S, LAST_S),
        (5, 8, 5, 8),
        ("0:05", "8", 5, 8),
        (4.5, 8.5, 5, 8),
        (0, 0, 0, 0),
        ("-0:03", 2, -3, 2),
        (None, -8, FIRST_S, -8),
        (28, "99:00", 28, LAST_S),
    ],
)
def test_both_ends_of_a_span_are_included(stream, start, until, first, last):
    expected = [health_at(second) for second in range(first, last + 1)]
    assert healths(stream, start=start, until=until) == expected


def test_batches_hold_the_same_events(stream):
    events = list(stream.events(HERO, start=3))
    assert [event for batch in stream.batches(HERO, start=3) for event in batch] == events
    assert [e for batch in stream.batches(gs.Selection(HERO), start=3) for e in batch] == events


def test_reading_stops_at_until():
    spy = Spy(gs.open(simulated().path).origin)
    list(Stream(spy).batches(combat="DEATH", until="0:10"))
    assert isinstance(spy.records[-1], gs.Batch)
    assert not spy.records[-2].time_s[-1] > 10 and spy.records[-1].time_s[-1] < 600


def test_a_log_seeks_and_gives_what_its_replay_gives(tmp_path):
    replay = gs.open(simulated().path)
    gs.record(replay, tmp_path / "match.gemlog")
    for ask in (
        lambda stream: list(stream.events(start="9:00", until="9:02")),
        lambda stream: stream.state("9:00"),
        lambda stream: stream.state(tick=20_000),
        lambda stream: stream.state(),
    ):
        spy = Spy(gs.open(tmp_path / "match.gemlog").origin)
        assert ask(Stream(spy)) == ask(replay) != []
        assert spy.records[1].steps.tick[0] > 5_000


@pytest.mark.parametrize(
    ("moment", "second"),
    [
        ({}, LAST_S),
        ({"at": 7}, 7),
        ({"at": 7.9}, 7),
        ({"at": LAST_S}, LAST_S),
        ({"at": "-0:04"}, -4),
        ({"tick": tick_of(3)}, 3),
        ({"tick": tick_of(3) - 1}, 2),
        ({"tick": 0}, FIRST_S),
    ],
)
def test_state_is_that_after_the_last_step_up_to_the_moment(stream, moment, second):
    (hero,) = stream.state(classes=HERO, **moment)
    assert (hero.fields["m_iHealth"], hero.fields["m_iTeamNum"]) == (health_at(second), 2)


def test_a_moment_past_the_end_is_told(stream):
    with pytest.warns(gs.ResultWarning, match=r"ends at 0:30 \(tick 1200\), before 6:00"):
        assert stream.state("6:00") == stream.state()
    with pytest.warns(gs.ResultWarning, match="before tick 9999"):
        stream.state(tick=9999)
    with pytest.warns(gs.ResultWarning, match="before 6:00"):
        assert healths(stream, start="6:00") == []


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda s: s.events("CDOTA_Unit_Hero_Antimage"), f"Did you mean {HERO}"),
        (lambda s: s.events(HERO, "m_iHelth"), "Did you mean m_iHealth"),
        (lambda s: s.events(combat="DEAHT"), "Did you mean DEATH"),
        (lambda s: s.events(kinds="update"), "The kinds are created, updated"),
        (lambda s: s.events(HERO, kinds="combat"), "select entity events"),
        (lambda s: s.events(combat="DEATH", kinds="created"), "need combat"),
        (lambda s: s.events(start=9, until=3), "0:09, is after the end, 0:03"),
        (lambda s: s.events(until="soon"), "not a game time"),
        (lambda s: s.batches(gs.Selection(), combat="*"), "not both"),
        (lambda s: s.state(3, tick=3), "not both"),
        (lambda s: s.state("-5:00"), "starts after -5:00"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(stream, ask, message):
    with pytest.raises(gs.UsageError, match=message):
        list(ask(stream))


def test_header_schema_and_info(stream):
    assert (stream.header.build, stream.header.simulated) == (9912, True)
    assert HERO in stream.schema.classes
    match = stream.info()
    assert (match.match_id, match.complete, match.time_s) == (7_000_000_001, True, LAST_S)
    assert len(match.players) == 10


def test_the_schema_does_not_use_up_a_pipe(piped):
    assert HERO in piped.schema.classes
    assert healths(piped, until=0) == [health_at(second) for second in range(FIRST_S, 1)]
    with pytest.raises(gs.UsageError, match="only once"):
        healths(piped)


def test_a_time_before_the_horn_needs_two_readings(piped):
    with pytest.raises(gs.UsageError, match="read twice"):
        piped.events(start=-3)


@pytest.mark.parametrize("ask", [Stream.events, Stream.batches, Stream.state])
def test_a_cut_source_gives_what_it_has_and_warns_at_the_callers_line(replay, tmp_path, ask):
    (tmp_path / "cut.dem").write_bytes(replay.read_bytes()[:-700])
    with pytest.warns(gs.ResultWarning, match="cut.dem: the replay is cut short") as caught:
        assert list(ask(gs.open(tmp_path / "cut.dem")))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_cut_after_the_span_takes_nothing_from_it(replay, tmp_path):
    (tmp_path / "cut.dem").write_bytes(replay.read_bytes()[:-700])
    assert healths(gs.open(tmp_path / "cut.dem"), start=1, until=2) == [1001, 1002]


def test_a_gap_is_told_before_the_events_after_it(gapped):
    with warnings.catch_warnings(record=True, action="always") as caught:
        gap = next(event for event in gapped.events() if event.kind == "gap")
    assert gap.time_s == 20
    assert ["some of the match is lost" in str(each.message) for each in caught] == [True]


def test_a_gap_matters_only_where_it_meets_the_span(gapped):
    assert healths(gapped, start=13, until=14) == [1013, 1014]
    assert healths(gapped, start=21, until=22) == [1021, 1022]
    assert gapped.state(25, classes=HERO)[0].fields["m_iHealth"] == health_at(25)
    with pytest.warns(gs.ResultWarning, match="lost in a gap"):
        gapped.state(17)
    with pytest.warns(gs.ResultWarning, match="is lost"):
        healths(gapped, start=17)


def test_a_narrowed_log_says_what_it_lacks(replay, tmp_path):
    gs.record(replay, tmp_path / "hero.gemlog", classes=HERO)
    log = gs.open(tmp_path / "hero.gemlog")
    assert [entity.class_name for entity in log.state()] == [HERO]
    with pytest.raises(gs.UsageError, match="did not record CDOTA_DataDire"):
        list(log.events("CDOTA_DataDire"))
    with pytest.raises(gs.UsageError, match="did not record classes with"):
        list(log.events(fields="*NetWorth"))
    with pytest.warns(gs.ResultWarning, match=r"did not record all of CDOTA_Unit_Hero_\*"):
        assert len(log.state(classes="CDOTA_Unit_Hero_*")) == 1

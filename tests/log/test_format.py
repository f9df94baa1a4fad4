"""Each version is a promise. The fixtures are simulated, were written once, and must never change.

`version-1.gemlog` is `write_sample(minutes=1, seed=0)`, and the JSON beside it is part of that
simulation's truth. `odd.dem` is `small_replay()`, whose script gives the values here. Of its logs,
`version-1-odd` is the first release's, `-messages` the second's, and `-continued` was begun by the
second and continued by the first. `version-1-signed.gemlog` was recorded by the first release,
which read its signed fields as unsigned and a modifier's names as numbers. `version-1-vector`
is the second release's log of a script whose first write is a vector. `version-1-pawn` is that
release's log of `pawn.dem`, whose signed enum it read as unsigned, and two fields by one name.
"""

import json

import pytest
from gem_stream.reducers import Draft, Lanes, Ledger

import gem_stream as gs
from gem_stream.events.world import World
from gem_stream.log.framing import Kind, preamble
from tests.events.whole_match import Buffs, Lines
from tests.log import independent
from tests.log.streams import (
    FIXTURES,
    batches,
    decoded,
    frames,
    match,
    small,
    small_log,
    steps,
    write,
)
from tests.real_data import REPLAY_2024, needs_real_data

ODD_REPLAY = FIXTURES / "odd.dem"
WITH_MESSAGES = FIXTURES / "version-1-odd-messages.gemlog"
CONTINUED = FIXTURES / "version-1-odd-continued.gemlog"
MATCH, ODD = FIXTURES / "version-1.gemlog", FIXTURES / "version-1-odd.gemlog"
TRUTH = json.loads((FIXTURES / "version-1.json").read_bytes())
KINDS = ["updated", "left", "created", "deleted"]


def test_a_version_1_log_gives_the_simulation_s_truth():
    analysis = gs.analyze(MATCH, [Draft(), Lanes(), Ledger()])
    assert analysis.match.complete and analysis.match.header.simulated
    assert analysis.match.match_id == analysis.match.end.file_info.match_id == TRUTH["match_id"]
    for name, expected in TRUTH["tables"].items():
        rows = analysis.tables()[name]
        assert [{column: row[column] for column in expected[0]} for row in rows] == expected


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_a_version_1_log_keeps_every_kind_of_value_and_event():
    log = gs.open(ODD)
    events = list(log.events("COdd"))
    created, updated, *_ = events
    assert [event.kind for event in events[:6]] == [
        *("created", "updated", "deleted"),
        *("created", "updated", "left"),
    ]
    assert created.fields["m_text"] == "tëxt" and created.fields["m_block"] == b"\0\xff"
    assert (created.fields["m_wide"], created.fields["m_signed"]) == (2**64 - 2, -(2**31))
    assert created.fields["m_real"] == pytest.approx(-1e-30, rel=1e-7, abs=0)
    assert created.fields["m_angles"] == pytest.approx((1, 0, 3), abs=1e-3)
    assert (created.lengths, created.pointers) == ({"m_list": 2}, {"m_shape": True})
    assert (updated.lengths, updated.pointers) == ({"m_list": 0}, {"m_shape": False})
    assert [
        (entry.target, entry.value) for entry in log.events(combat="DAMAGE", kinds="combat")
    ] == [(f"npc_dota_thing_{turn}", -turn) for turn in range(7)]
    assert len(log.info().gaps) == 1
    (odd,) = [each for each in log.state(at=250, classes="COdd") if each.fields["m_text"] == "xxx"]
    assert odd.lengths == {"m_list": 1}


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_a_version_1_log_gives_the_signs_and_names_that_its_writer_did_not_know(tmp_path):
    old, new = FIXTURES / "version-1-signed.gemlog", tmp_path / "again.gemlog"
    created, updated, entry = gs.open(old).events()
    # The replay sent the varints 1, 139, 140 and 1, and then 6000.
    assert created.fields == {"m_nTick": -1, "m_stats.0000": -70, "m_stats.0001": 70, "m_plain": 1}
    assert updated.fields == {"m_nTick": 3000}
    assert entry.details == {
        "modifier_purge_ability": "item_diffusal_blade",
        "modifier_purge_npc": "npc_dota_hero_axe",
        "modifier_ability": "axe_battle_hunger",
    }
    gs.record(old, new)
    assert list(gs.open(new).events()) == [created, updated, entry]


def test_a_version_1_log_gives_the_enums_and_namesakes_that_its_writer_misread(tmp_path):
    old, replay = FIXTURES / "version-1-pawn.gemlog", FIXTURES / "pawn.dem"
    names = [f"{holder}m_vec{axis}" for holder in ("m_vecVelocity.", "") for axis in "XYZ"]
    fields = dict(zip([*names, "m_nCourierState"], [1, 2, 3, 4, 5, 6, -1], strict=True))
    (torn := tmp_path / "torn.gemlog").write_bytes(old.read_bytes()[:-1])
    write(torn, decoded(replay), "continue")
    for source in replay, old, torn:
        _, *whole, end = decoded(source)
        events = [each.fields for batch in whole for each in batch]
        assert (events, end.problem) == ([fields, {"m_nCourierState": 3}], None)


def test_a_version_1_record_may_start_with_a_vector():
    events = gs.open(FIXTURES / "version-1-vector.gemlog").events()
    assert [event.fields["m_angles"] for event in events] == [(1, 2, 3), (4, 5, 6)]


@pytest.mark.parametrize("log", [WITH_MESSAGES, FIXTURES / "version-2-odd.gemlog"])
def test_a_stored_log_gives_the_events_of_its_replay(log):
    assert steps(decoded(log)) == steps(decoded(ODD_REPLAY))
    assert decoded(log)[-1] == decoded(ODD_REPLAY)[-1]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
@pytest.mark.parametrize("old", [MATCH, ODD, WITH_MESSAGES, CONTINUED], ids=lambda path: path.stem)
def test_record_rewrites_a_version_1_log(old, tmp_path):
    gs.record(old, new := tmp_path / "new.gemlog")
    assert steps(decoded(new)) == steps(decoded(old))
    assert (decoded(new)[0], decoded(new)[-1]) == (decoded(old)[0], decoded(old)[-1])
    assert list(as_the_page_tells(new.read_bytes())) == list(as_decoded(decoded(old)))


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
@pytest.mark.parametrize("share", [0.4, 0.6, 0.9])
@pytest.mark.parametrize("old", [ODD, WITH_MESSAGES], ids=lambda path: path.stem)
def test_a_tail_that_continues_a_version_1_log_loses_nothing(old, share, tmp_path):
    data, log = old.read_bytes(), tmp_path / "log"
    log.write_bytes(torn := data[: int(share * len(data))])
    *_, last = gs.tail(ODD_REPLAY, Lines(), record=log)
    kept = max(frame.stop for frame in frames(data) if frame.stop <= len(torn))
    assert log.read_bytes().startswith(preamble() + data[len(preamble()) : kept])
    assert gs.open(log).header == gs.open(old).header
    assert steps(decoded(log)) == steps(decoded(old))
    for at in 100, 250, 400:
        assert gs.open(log).state(at) == gs.open(ODD_REPLAY).state(at)
    assert any("Record it again" in warning for warning in last.warnings) == (old == ODD)


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_a_tail_leaves_a_finished_version_1_log_as_it_is(tmp_path):
    (log := tmp_path / "log").write_bytes(WITH_MESSAGES.read_bytes())
    list(gs.tail(ODD_REPLAY, record=log))
    assert log.read_bytes() == WITH_MESSAGES.read_bytes()


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_a_log_that_the_first_release_continued_says_so():
    assert not gs.analyze(CONTINUED, ["ledger"]).match.facts.set_aside
    match = gs.analyze(CONTINUED, [Lines(), Buffs()]).match
    for selection in Lines.selection, gs.MODIFIERS:
        assert "an earlier release continued" in gs.Causes(match).lacking(selection)


def test_the_snapshots_of_a_version_1_log_hold_its_state():
    (index,) = (frame.payload for frame in frames(ODD.read_bytes()) if frame.kind == Kind.INDEX)
    (index,) = independent.parts_of(index)
    assert len(index["keyframes"]) >= 2
    for _, tick, _ in index["keyframes"]:
        world = World()
        for batch in batches(decoded(ODD)):
            if count := int((batch.steps.tick <= tick + 1).sum()):
                world.apply(batch.cut(0, count))
        created = [each for each in world.keyframe() if each.kind == "created"]
        assert gs.open(ODD).state(tick=tick + 1) == created


def as_the_page_tells(data):
    """The independent reader's events, with a vector's components side by side."""
    for tick, _, names, events, entries, *_ in independent.steps(data):
        for change, *who, writes in events:
            values = [
                (n, v.decode(errors="replace") if k == 4 else v) for n, k, v in writes if k < 6
            ]
            lengths = {name: value for name, kind, value in writes if kind == 6}
            if change < len(KINDS):
                yield tick, KINDS[change], *who, values, lengths
        for details in map(dict, entries):
            yield tick, names[details[2]] if 2 in details else None, details.get(13)


def as_decoded(records):
    for event in (event for b in batches(records) for event in b.events([*KINDS, "combat"])):
        if event.kind == "combat":
            yield event.tick, event.target, event.value and event.value % 2**32
            continue
        vectors = {n: v if isinstance(v, tuple) else [v] for n, v in event.fields.items()}
        values = [(name, value) for name, vector in vectors.items() for value in vector]
        who = event.index, event.serial, event.class_name
        yield event.tick, event.kind, *who, values, event.lengths


def test_the_page_suffices_to_read_a_log(tmp_path):
    for data, records in (
        (small_log(), small()),
        (write(tmp_path / "log", match(2)), match(2)),
    ):
        assert list(as_the_page_tells(data)) == list(as_decoded(records))
    times = [raw_s for batch in batches(small()) for raw_s in batch.steps.raw_s]
    assert [step[1] for step in independent.steps(small_log())] == times


def test_the_page_suffices_to_read_messages_and_modifiers():
    """The expected values are those that `small_replay` writes."""
    found = list(independent.steps(small_log()))
    said = [message for *_, messages, _ in found for message in messages]
    assert said[1::2] == [(5000 + turn, bytes(turn)) for turn in range(7)]
    assert said[2] == (612, b"\x08\x01\x1a\x02" + "é".encode())
    borne = [event for *_, events in found for event in events]
    changes = [(change, name, duration) for change, name, *_, duration in borne]
    brief = [each for each in changes if each[1] != "modifier_kept"]
    assert brief == [
        (change, f"modifier_{turn % 3}", turn) for turn in range(7) for change in (0, 2)
    ]
    stacks = [event[8] for event in borne if event[:2] == (1, "modifier_kept")]
    assert stacks == list(range(1, 7))


@needs_real_data
def test_the_page_suffices_to_read_a_real_match(tmp_path):
    records = decoded(REPLAY_2024)
    assert list(as_the_page_tells(write(tmp_path / "log", records))) == list(as_decoded(records))

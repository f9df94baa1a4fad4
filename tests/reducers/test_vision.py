import gzip
import json

import pytest
from gem_stream.reducers import Vision

import gem_stream as gs
from gem_stream.output.text.analysis import analysis_lines
from gem_stream.testing import Script
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers.scripts import cells, six_heroes

TAG, WORD = "m_iTaggedAsVisibleByTeam", "m_bNPCVisibleState.0001"
TOP_BIT = -(1 << 63)  # a script takes signed numbers
SPAN = "slot", "start_s", "end_s"


@needs_real_data
@pytest.mark.parametrize("replay", [REPLAY_2024, REPLAY_2015])
def test_who_is_seen_at_the_end_is_as_independent_parsers_read_it(replay):
    lines = gzip.decompress(replay.with_suffix(".entities.jsonl.gz").read_bytes()).splitlines()
    fields = {each["index"]: each["fields"] for each in map(json.loads, lines)}
    vision = Vision()
    vision.ends_with_match = False  # the parsers' values are of the replay's last packet
    analysis = gs.analyze(replay, [vision])
    seen = {p.slot for p in analysis.match.players if fields[p.entity][TAG] & 0b1100 == 0b1100}
    spans = list(analysis.tables()["vision"])
    assert {row["slot"] for row in spans if row["end_s"] is None} == seen
    assert len(spans) > 50 if replay == REPLAY_2015 else not spans


def test_a_sides_bits_follow_the_heros_entity():
    script = (
        Script().create(1, "CDOTA_DataRadiant", {WORD: 0}).create(2, "CDOTA_DataDire", {WORD: 2})
    )
    script.hero(127, 5, "sven").hero(64, 0, "axe")
    script.at(1).update(1, {WORD: TOP_BIT | 1})  # Radiant sees Sven, and its own Axe
    script.at(2).update(1, {WORD: TOP_BIT}).at(3).update(1, {WORD: 1})
    script.at(4).delete(64).hero(65, 0, "axe").at(5).update(2, {WORD: 0})
    assert cells(script, Vision(), "vision", *SPAN) == [(5, 1, 3), (0, 4, 5)]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_a_stretch_has_no_end_and_no_start_in_a_gap():
    script = six_heroes().at(1).update(1, {TAG: 0b1110}).update(2, {TAG: 0b0110}).at(5).at(9).gap()
    script.at(12).update(1, {TAG: 0b0110}).at(20).update(1, {TAG: 0b1110}).at(27)
    assert cells(script, Vision(), "vision", *SPAN) == [(0, 1, None), (0, None, 12), (0, 20, None)]
    analysis = gs.analyze(script.stream(), [Vision()])
    assert "have no start_s or end_s" in " ".join(analysis.warnings)
    assert ["Radiant", "Axe", "1", "0:07"] in map(str.split, analysis_lines(analysis))


def test_without_either_field_there_is_no_table():
    (result,) = gs.fold(six_heroes().stream(), Vision())
    assert not result.tables() and "what each side sees" in result.warnings[0]


def test_a_stretch_that_began_before_a_window_has_no_start():
    script = six_heroes().at(1).update(1, {TAG: 0b1110}).at(2).at(3).update(2, {TAG: 0b1110})
    (result,) = gs.fold(script.stream(), gs.Window(Vision(), 2))
    assert [(row["slot"], row["start_s"]) for row in result.tables()["vision"]] == [
        (0, None),
        (1, 3),
    ]

import gzip
import json
import warnings
from pathlib import Path

from gem_stream.reducers import Objectives

import gem_stream as gs
from gem_stream.testing import Script
from tests.real_data import DATA, needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import AXE, cells, six_heroes

BUILDINGS = "tower", "barracks", "ancient"
KINDS = {
    "ROSHAN_KILL": "roshan",
    "AEGIS": "aegis",
    "MINIBOSS_KILL": "tormentor",
    "COURIER_LOST": "courier",
}


@needs_real_data
def test_objectives_are_opendotas():
    theirs = [each for each in reenacted.opendota()["objectives"] if "BLOOD" not in each["type"]]
    ours = [row for row in reenacted.rows("objectives") if row["kind"] not in ("glyph", "scan")]
    for row, each in zip(ours, theirs, strict=True):
        assert abs(reenacted.second(row["time_s"]) - each["time"]) <= 1
        assert row["slot"] == each.get("slot", row["slot"])
        if each["type"] == "building_kill":
            assert (row["name"], row["killer"]) == (each["key"], each["unit"])
        else:
            assert row["kind"] == KINDS[each["type"].removeprefix("CHAT_MESSAGE_")]
        if "team" in each:  # for a courier, the team that lost it
            is_own = row["side"] == ("radiant" if each["team"] == gs.RADIANT else "dire")
            assert is_own == (row["kind"] != "courier")


@needs_real_data
def test_the_real_combat_log_gives_its_buildings():
    script = Script()
    for line in gzip.decompress(
        (DATA / "combat" / "match-5575832309.jsonl.gz").read_bytes()
    ).splitlines():
        if b'"DEATH"' in line:
            entry = json.loads(line)
            script.combat(
                "DEATH", attacker=entry.get("attacker", ""), target=entry.get("target", "")
            )
    found = [
        row
        for row in cells(script, Objectives(), "objectives", "kind", "name")
        if row[0] in BUILDINGS
    ]
    theirs = [
        each for each in reenacted.opendota()["objectives"] if each["type"] == "building_kill"
    ]
    assert [name for _, name in found] == [each["key"] for each in theirs]
    assert [[kind for kind, _ in found].count(each) for each in BUILDINGS] == [11, 4, 1]


def test_denies_steals_glyphs_scans_and_an_ancient_with_no_killer():
    script = six_heroes().combat("DEATH", attacker=AXE, target="npc_dota_goodguys_tower1_mid")
    script.at(1).message("ChatEvent", type="CHAT_MESSAGE_AEGIS_STOLEN", playerid_1=6)
    script.message("ChatEvent", type="CHAT_MESSAGE_GLYPH_USED", playerid_1=2)
    script.message("ChatEvent", type="CHAT_MESSAGE_SCAN_USED", value=3).message(
        "ChatEvent", b"\xff"
    )
    script.combat("DEATH", attacker="dota_unknown", target="npc_dota_badguys_fort")
    assert cells(script, Objectives(), "objectives", "kind", "side", "slot", "how") == [
        ("tower", "radiant", 0, "denied"),
        ("aegis", "dire", 6, "stolen"),
        ("glyph", "radiant", None, None),
        ("scan", "dire", None, None),
        ("ancient", "radiant", None, None),
    ]


def test_without_a_combat_log_the_notices_still_tell_of_roshan():
    script = six_heroes().message("ChatEvent", type="CHAT_MESSAGE_ROSHAN_KILL", playerid_1=3)
    (result,) = gs.fold(script.stream(), Objectives())
    assert [(row["kind"], row["side"]) for row in result.tables()["objectives"]] == [
        ("roshan", "dire")
    ]
    assert result.warnings == ("objectives lacks the buildings: the source has no combat log",)


def test_without_a_combat_log_or_a_notice_one_warning_names_all_tables():
    (result,) = gs.fold(six_heroes().stream(), Objectives())
    assert not result.tables()
    assert result.warnings == (
        "there is no table objectives, notices or aegis: "
        "no notice has come, and the source has no combat log",
    )


def test_an_old_log_gives_what_its_combat_log_has():
    log = Path(__file__).parents[1] / "log" / "fixtures" / "version-1.gemlog"
    with warnings.catch_warnings(action="ignore"):
        analysis = gs.analyze(log, ["objectives", "runes", "chat", "activity"])
    assert analysis.tables().keys() == {"players", "objectives", "rune_spawns", "pauses"}
    assert any(each.startswith("objectives lacks the Aegis") for each in analysis.warnings)

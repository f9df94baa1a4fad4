"""A name may come in a later packet than the event that uses it, wherever the source is cut."""

import pytest

import gem_stream as gs
from gem_stream.events.demand import Demand
from gem_stream.events.event_types import ALL_KINDS
from gem_stream.events.selection import EVERYTHING
from gem_stream.limits import MAX_NAME_DELAY_STEPS
from gem_stream.simulator import Match
from gem_stream.simulator.modifiers import Modifiers
from gem_stream.stream.replay_origin import decode_replay
from gem_stream.zstd import zstd
from tests.decoder.support import decode
from tests.real_data import DATA, needs_real_data

NEW_HERO = "npc_dota_hero_of_a_later_patch"


def late(table, use, packets):
    """A replay in which the rows that `use` adds to the table come that many packets after it."""
    match = Match()
    match.pre_game()
    modifiers = Modifiers(match.writer)
    match.advance()
    use(match, modifiers)
    changed, match.writer.table(table).changed = match.writer.table(table).changed, set()
    for _ in range(packets):
        match.advance()
    match.writer.table(table).changed = changed
    match.run(seconds=0.2)
    return match.writer.to_bytes()


def hit(match, _):
    match.writer.combat("DAMAGE", inflictor="new_spell")


def buy(match, _):
    match.writer.combat("PURCHASE", value=match.writer.table("CombatLogNames").index("item_new"))


def buff(match, modifiers):
    modifiers.add("modifier_new", match.heroes[0], match.heroes[0], 5.0)


def pick(match, _):
    hero = match.create_unit("CDOTA_Unit_Hero_AntiMage", NEW_HERO, 2, 9000, 9000)
    match.set_player(0, m_hSelectedHero=hero.handle)


def events(batches):
    return [event for batch in batches for event in batch.events(ALL_KINDS)]


@pytest.mark.parametrize("packets", [1, 5])
@pytest.mark.parametrize(
    ("table", "use", "is_named"),
    [
        ("CombatLogNames", hit, lambda e: e.kind == "combat" and e.inflictor == "new_spell"),
        (
            "CombatLogNames",
            buy,
            lambda e: e.kind == "combat" and e.details.get("item") == "item_new",
        ),
        ("ModifierNames", buff, lambda e: getattr(e, "name", None) == "modifier_new"),
        ("EntityNames", pick, lambda e: e.kind == "roster" and e.players[0].hero == NEW_HERO),
    ],
)
def test_an_event_gets_its_name_however_the_source_is_cut(table, use, is_named, packets):
    replay = late(table, use, packets)
    whole, cut = (events(decode(replay, piece=size)[1]) for size in (len(replay), 7))
    assert sum(map(is_named, cut)) == 1
    assert cut == whole


def test_a_name_that_does_not_come_holds_a_live_source_back_only_for_a_while():
    replay, read = late("CombatLogNames", hit, MAX_NAME_DELAY_STEPS + 20), []
    pieces = (read.append(at) or replay[at : at + 7] for at in range(0, len(replay), 7))
    batches = (
        each for each in decode_replay(pieces, Demand([EVERYTHING])) if type(each) is gs.Batch
    )
    entry = next(e for batch in batches for e in batch.events(["combat"]) if e.type == "DAMAGE")
    assert entry.inflictor is None
    assert sum(map(len, batches)) > 20


def test_a_source_that_ends_before_the_name_still_gives_the_event():
    replay, longer = (late("CombatLogNames", hit, packets) for packets in (5, 6))
    before_name = next(at for at in range(16, len(replay)) if replay[at] != longer[at])
    _, batches, end = decode(replay[:before_name], piece=7)
    assert "cut short" in end.problem
    assert [e.inflictor for e in events(batches) if getattr(e, "type", "") == "DAMAGE"] == [None]


@needs_real_data
def test_the_smoke_and_the_blink_dagger_of_the_small_case():
    replay = zstd.decompress((DATA / "cases" / "name-comes-late.dem.zst").read_bytes())
    cut = events(decode(replay, piece=7)[1])
    entries = [each for each in cut if each.kind == "combat"]
    assert [each.inflictor for each in entries].count("modifier_smoke_of_deceit") >= 2
    assert "item_blink" in [each.details.get("item") for each in entries]
    assert cut == events(decode(replay)[1])

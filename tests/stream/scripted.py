"""A short simulated match whose every value the tests can work out from this script."""

from gem_stream.simulator import Match

HERO = "CDOTA_Unit_Hero_AntiMage"
FIRST_S, LAST_S = -10, 30
DEATH_S = 12


def health_at(second):
    return 1000 + second


def scripted(writer=None, lost=range(0), **options):
    """A packet a second, from FIRST_S to LAST_S. The `lost` seconds are cut out of the replay."""
    match = Match(writer, **options)
    for second in range(FIRST_S, LAST_S + 1):
        if second == 0:
            match.horn()
        if second == DEATH_S:
            match.writer.combat("DEATH", target=match.npc_name(5), attacker=match.npc_name(0))
        if second in lost:
            match.writer.tick += 30
            continue
        if second - 1 in lost:
            match.writer._write_full_packet()
        match.writer.update(match.heroes[0], {"m_iHealth": health_at(second)})
        match.set_ledger(0, m_iNetWorth=600 + second)
        match.advance(30)
    return match.writer.to_bytes()


def tick_of(second):
    return 30 * (second - FIRST_S)

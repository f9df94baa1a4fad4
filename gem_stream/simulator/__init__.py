"""A replay writer, and a simulated match that is written with it.

The project has no full modern replay, so simulated matches carry its full-length tests and its
benchmarks. A simulated file says so in its header and its server info, and results repeat that.
`write_sample` and `write_season` do what `gem-stream sample` does. The rest of the package serves
our own tests, and may change with any release.

The code has five layers:

- `topics/` has a file for each kind of thing that happens. Its docstring describes a match.
- `script`, `hero`, `clubs`, `terrain` and `terms` are what the topics' plans share. They count in
  steps of two ticks, and know nothing of the format.
- `stage`, `movement` and `match` are what the topics write with, in the game's own terms.
- `background`, and with a template `template`, `template_background`, `unit_fields` and `traffic`,
  add the entities, updates and messages that lie outside the script.
- `writer` and what it imports turn changes, given by class and field name, into bytes.

`tests/simulated.py` shares whole matches between tests, and `tests/simulator/` holds them against
two independent parsers. Here is a match for one test case, with only the rules, players, team data
and ten heroes:

    match = Match(coach_row=3)                    # in pre-game; drafting=True starts earlier
    match.run(seconds=5)
    match.horn()
    match.move(0, x=16000, y=16000)               # slots 0 to 4 are Radiant, 5 to 9 Dire
    match.set_ledger(0, m_iNetWorth=700)
    match.writer.combat("DEATH", target=match.npc_name(5), attacker=match.npc_name(0))
    match.pause(seconds=10)
    match.run(seconds=60)
    match.end(winner=2)
    path = match.save("match.dem")

The writer alone, over an altered schema. See `Options` for its keyword arguments:

    schema = own_schema().change("m_nameStringableIndex", name="m_nameStringTableIndex")
    schema.change("m_nSelectedHeroID", type="HeroID_t").remove("m_iNeutralKillGold")
    schema.add("CDOTAGameRules", Field("m_fGameTime", "float32"))    # `Match` keeps it running
    schema.add("CThing", Field("m_list", "CUtlVector< int32 >"), Field("m_odd", "Odd_t", "odd"))
    writer = ReplayWriter(schema, serialized_entities=False, game_dir="/dota_v6951/dota")
    thing = writer.create("CThing", {"m_list": 1, "m_list.0000": -7})
    writer.advance()                              # sends one packet, then moves on two ticks
    writer.update(thing, {"m_odd": Raw(0b101, size=3)})
    writer.table("EntityNames").index("npc_dota_thing")
    writer.message(999, b"any message")
    writer.advance(30)
    writer.delete(thing)                          # or `leave`, and later `enter`
    replay = writer.to_bytes()
"""

from gem_stream.simulator.game_schema import own_schema
from gem_stream.simulator.match import Match, position_fields
from gem_stream.simulator.options import Options
from gem_stream.simulator.schema import Field, Schema
from gem_stream.simulator.simulate import write_sample, write_season
from gem_stream.simulator.writer import ReplayWriter
from gem_stream.wire.bit_writer import Raw

__all__ = [
    "Field",
    "Match",
    "Options",
    "Raw",
    "ReplayWriter",
    "Schema",
    "own_schema",
    "position_fields",
    "write_sample",
    "write_season",
]

"""A short replay with messages and modifiers, and two reducers that take them as a user's would."""

from functools import cache

import gem_stream as gs
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.simulator import Match, ReplayWriter
from gem_stream.simulator.modifiers import Modifiers
from gem_stream.stream.replay_origin import decode_replay
from gem_stream.testing.listed import listed

TURNS, TURN_S = 8, 30
LINES = [(turn, f"line {turn}") for turn in range(TURNS)]


@cache
def replay():
    """In each turn a player speaks and is hasted, and a lasting modifier gains a stack."""
    match = Match(ReplayWriter(full_packet_ticks=900))
    writer, modifiers = match.writer, Modifiers(match.writer)
    heroes = [each for each in writer.entities.alive.values() if "_Hero_" in each.layout.name]
    lasting = modifiers.add("modifier_lasting", heroes[0], heroes[0], -1)
    match.advance()
    match.horn()
    for turn, line in LINES:
        writer.message("ChatMessage", source_player_id=turn, message_text=line)
        writer.message("VoiceData", b"voice")
        writer.message(3000, b"new")
        haste = modifiers.add("modifier_haste", heroes[turn], heroes[9], 2.5)
        modifiers.change(lasting, stack_count=turn + 1)
        match.advance()
        writer.combat("HEAL", target=match.npc_name(turn), value=1)
        match.advance(73)
        modifiers.remove(haste)
        for _ in range(11):
            match.advance(75)
    match.end(winner=2)
    match.advance(42)
    writer.message("MatchDetails", duration=TURNS * TURN_S, radiant_team_name="Ünion")
    match.advance()
    return writer.to_bytes()


def opened(data):
    return listed(decode_replay([data], Demand([EVERYTHING])))


class Lines(gs.Reducer):
    selection = gs.Selection(messages=["ChatMessage", "MatchDetails"])
    columns = {"time_s": gs.GameTime, "text": str}

    def on_message(self, rows, message):
        fields = message.fields
        rows.add(time_s=message, text=fields.get("message_text", fields.get("radiant_team_name")))


class Buffs(gs.Reducer):
    """Each change of a haste, and at each heal all that the first hero has."""

    selection = gs.Selection(combat="HEAL", modifiers="*_haste", looks_up=(gs.HEROES, gs.MODIFIERS))
    columns = {"time_s": gs.GameTime, "slot": int, "what": str}

    def on_modifier(self, rows, modifier, game):
        slot = next(p.slot for p in game.players if p.entity.handle == modifier.bearer)
        rows.add(time_s=modifier, slot=slot, what=modifier.change)

    def on_combat(self, rows, heal, game):
        borne = game.player(0).entity.modifiers
        what = borne and " ".join(f"{each.name}:{each.stacks}" for each in borne)
        rows.add(time_s=heal, slot=None, what=what)

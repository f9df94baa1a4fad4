"""The two real replays. They are short, so the sign-on weighs far more than in a match."""

from functools import partial

import pytest
import snappy
from gem.binary.packet import read_inner_messages

from benchmarks.contestants import every_field, gem_decode, gem_parse, manta_decode, whole_match
from benchmarks.scoreboard import GEM, MANTA
from gem_stream.decoder.decoder import Decoder
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.simulator.container import packet
from gem_stream.sources.replay import ReplayFramer
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import pack, varint
from gem_stream.wire.bits import padded, read_varint
from gem_stream.wire.ids import COMPRESSED, PREAMBLE_BYTES, Command, Message
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data

pytestmark = [needs_real_data, pytest.mark.parametrize("year", [2024, 2015])]
REPLAYS = {2024: REPLAY_2024, 2015: REPLAY_2015}


def frames_as_stored(data):
    """Each frame's command, its payload, and where it starts and ends."""
    bits, start = padded(data), PREAMBLE_BYTES
    while start < len(data):
        command, at = read_varint(bits, 8 * start)
        size, at = read_varint(bits, read_varint(bits, at)[1])
        yield command, data[at // 8 :][:size], start, (start := at // 8 + size)


def split_at_play(path):
    data = path.read_bytes()
    end = next(end for command, *_, end in frames_as_stored(data) if command == Command.SYNC_TICK)
    return data[:end], data[end:]


def with_a_build(data):
    """python-manta refuses a replay whose game folder names no build, as the 2024 one's."""
    for command, payload, start, end in frames_as_stored(data):
        if command & ~COMPRESSED != Command.SIGNON_PACKET:
            continue
        plain = snappy.uncompress(payload) if command & COMPRESSED else payload
        messages = list(read_inner_messages(valve.Packet.FromString(plain).data))
        for at, (kind, info) in enumerate(messages):
            if kind == Message.SERVER_INFO and b"dota_v" not in info:
                build = valve.ServerInfo(game_dir=b"/dota_v9912/dota").SerializeToString()
                messages[at] = kind, info + build
                body = packet(messages).SerializeToString()
                head = pack([varint(Command.SIGNON_PACKET), varint(0), varint(len(body))])
                return data[:start] + head + body + data[end:]
    return data


def test_every_field(race, year):
    job = partial(every_field, REPLAYS[year])
    race(f"Real {year}: every field", job, rounds=15)


def test_every_field_of_the_packets(race, year):
    sign_on, play = split_at_play(REPLAYS[year])

    def signed_on():
        framer, decoder = ReplayFramer(), Decoder(Demand([EVERYTHING]))
        (_header,) = (record for run in framer.feed(sign_on) for record in decoder.feed(run))
        return (framer, decoder), {}

    def decode(framer, decoder):
        return sum(len(b.writes.field) for run in framer.feed(play) for b in decoder.feed(run))

    name = f"Real {year}: every field, packets only"
    assert race(name, decode, rounds=15, setup=signed_on) > 100_000


def test_whole_match(race, year):
    job = partial(whole_match, REPLAYS[year])
    race(f"Real {year}: the whole match", job, rounds=15)


def test_manta(race, year, tmp_path):
    path = tmp_path / "replay.dem"
    path.write_bytes(with_a_build(REPLAYS[year].read_bytes()))
    race(f"{MANTA} ({year})", lambda: manta_decode(path))


def test_gem_parse(race, year):
    race(f"{GEM} ({year})", lambda: gem_parse(REPLAYS[year]), rounds=3)


def test_gem_decode(race, year):
    race(f"gem-dota's ReplayParser ({year})", lambda: gem_decode(REPLAYS[year]), rounds=5)


def test_gem_sign_on(race, year, scoreboard, tmp_path):
    """gem-dota cannot be stopped there, so its packets are the whole less the sign-on alone."""
    path, name = tmp_path / "sign-on.dem", f"gem-dota's sign-on ({year})"
    path.write_bytes(split_at_play(REPLAYS[year])[0] + bytes([Command.STOP, 0, 0]))
    race(name, lambda: gem_decode(path), rounds=5)
    figures = scoreboard.figures
    if whole := figures.get(f"gem-dota's ReplayParser ({year})"):
        figures[f"gem-dota's packets ({year})"] = whole - figures[name]

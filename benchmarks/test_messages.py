"""What a real match's orders and updates of modifiers cost, unselected and in a log.

The long match is written with them, without them, and with their bytes as one empty operation in
each packet, which any parser must read and pass over. The files are run in turn on one thread,
and compared by their least CPU time, as the differences are smaller than the machine's drift.
"""

import random
import time

import pytest

import gem_stream as gs
from benchmarks import scoreboard as names
from benchmarks.contestants import main_job
from gem_stream.decoder.decoder import Decoder
from gem_stream.events.demand import Demand
from gem_stream.simulator.container import FrameWriter
from gem_stream.sources.replay import frames_of
from gem_stream.web.broadcast.table_updates import put_before
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import net_message, pack
from gem_stream.wire.ids import Command, Message
from gem_stream.wire.messages import IDS, encode_message
from gem_stream.wire.table_writer import TableFormat, encode_entries

ORDERS, UPDATES = 110_000, 58_000
ROWS = range(1000, 1400)  # of the table, beyond those that the match uses
ROUNDS = 9


def order(rng, number):
    fields = {
        "entindex": rng.randrange(1, 11),
        "order_type": rng.choice((1, 1, 1, 3, 4, 5)),
        "units": [rng.randrange(200, 210)],
        "position": {"x": rng.uniform(-8000, 8000), "y": rng.uniform(-8000, 8000), "z": 128},
        "sequence_number": number,
    }
    message_id = IDS["SpectatorPlayerUnitOrders"]
    return net_message(message_id, encode_message(message_id, fields))


def update(rng, number, table_id, active):
    """It begins a modifier in a free row, or ends the one that is there."""
    row = rng.choice(ROWS)
    if was := active.pop(row, None):
        value = valve.Modifier(entry_type=2, parent=was.parent, index=1, serial=was.serial)
    else:
        bearer, caster, ability = (rng.randrange(200) * 81_931 for _ in range(3))
        value = active[row] = valve.Modifier(
            entry_type=1,
            parent=bearer,
            index=1,
            serial=100_000 + number,
            modifier_class=rng.randrange(150) * 20,
            creation_time=number / 20,
            duration=rng.choice((0.5, 2, 6)),
            caster=caster,
            ability=ability,
        )
    data = encode_entries([(row, None, value.SerializeToString())], TableFormat())
    message = valve.UpdateStringTable(table_id=table_id, count=1, data=data)
    return net_message(Message.UPDATE_STRING_TABLE, message.SerializeToString())


def rewrite(source, path, orders, updates, is_inert=False):
    runs, decoder = list(frames_of([source.read_bytes()])), Decoder(Demand([]))
    next(record for run in runs for record in decoder.feed(run))
    table_id, rng, active = decoder.tables.id_of("ActiveModifiers"), random.Random(0), {}
    packets, done = sum(int((run.rows["command"] == Command.PACKET).sum()) for run in runs), 0

    def due(total):
        return range(total * done // packets, total * (done + 1) // packets)

    with path.open("wb") as out:
        frames = FrameWriter(out, compress=True)
        for run in runs:
            for at, (command, tick, *_) in enumerate(run.rows.tolist()):
                payload = run.payload(at)
                if command == Command.PACKET:
                    added = [order(rng, number) for number in due(orders)]
                    added += [update(rng, number, table_id, active) for number in due(updates)]
                    added = [net_message(0, pack(added))] if is_inert else added
                    data = put_before(added, valve.Packet.FromString(payload).data)
                    payload, done = valve.Packet(data=data), done + 1
                frames.write(command, tick, payload)
        frames.close()
    return path


@pytest.fixture(scope="module")
def pair(full_match, tmp_path_factory):
    folder = tmp_path_factory.mktemp("messages")
    plain = rewrite(full_match, folder / "plain.dem", 0, 0)
    return plain, rewrite(full_match, folder / "busy.dem", ORDERS, UPDATES)


def least_cpu_s(job, paths):
    spent = {path: [] for path in paths}
    for _ in range(ROUNDS):
        for path in paths:
            start = time.process_time()
            job(path)
            spent[path].append(time.process_time() - start)
    return map(min, spent.values())


def counts(source):
    batches = list(gs.open(source).batches(gs.Selection(messages=547, modifiers="*")))
    return [sum(len(getattr(b, kind).step) for b in batches) for kind in ("messages", "modifiers")]


def test_unselected(pair, full_match, tmp_path, scoreboard, monkeypatch):
    inert = rewrite(full_match, tmp_path / "inert.dem", ORDERS, UPDATES, is_inert=True)
    monkeypatch.setenv("GEM_STREAM_THREADS", "1")
    plain_s, busy_s, inert_s = least_cpu_s(main_job, (*pair, inert))
    scoreboard.figures[names.MAIN_JOB + names.INERT] = inert_s
    scoreboard.figures |= {
        names.MAIN_JOB + names.PLAIN: plain_s,
        names.MAIN_JOB + names.BUSY: busy_s,
    }


def test_recorded(pair, scoreboard, monkeypatch):
    monkeypatch.setenv("GEM_STREAM_THREADS", "1")
    plain_s, busy_s = least_cpu_s(
        lambda path: gs.record(path, path.with_suffix(".gemlog"), force=True), pair
    )
    scoreboard.figures |= {names.RECORD + names.PLAIN: plain_s, names.RECORD + names.BUSY: busy_s}
    before, after = (counts(path.with_suffix(".gemlog")) for path in pair)
    assert after == [before[0] + ORDERS, before[1] + UPDATES]

"""What a real match's orders and updates of modifiers cost, unselected and in a log.

The long match is compared with a copy that lacks them. The two are run in turn on one thread, and
compared by their least CPU time, as the differences are smaller than the machine's drift.
"""

from functools import partial

import pytest
from gem.binary.packet import read_inner_messages
from gem.binary.stream import DemoStream

import gem_stream as gs
from benchmarks import scoreboard as names
from benchmarks.contestants import main_job
from benchmarks.measuring import least_cpu_s
from gem_stream.simulator.container import FrameWriter, packet
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import BEFORE_START, Command, Message
from gem_stream.wire.messages import IDS

ORDER, MODIFIERS = IDS["SpectatorPlayerUnitOrders"], b"ActiveModifiers"
ROUNDS = 9


def copy_without_orders_and_modifiers(source, path):
    """The table of modifiers stays as the sign-on made it."""
    tables, is_started = [], False  # the tables' names, by id

    def is_kept(kind, data):
        if kind == Message.CREATE_STRING_TABLE:
            tables.append(valve.CreateStringTable.FromString(data).name)
        if kind == Message.UPDATE_STRING_TABLE:
            return tables[valve.UpdateStringTable.FromString(data).table_id] != MODIFIERS
        return kind != ORDER

    with DemoStream(source) as frames, path.open("wb") as out:
        copy = FrameWriter(out, compress=True)
        for tick, command, payload in frames:
            if command in (Command.SIGNON_PACKET, Command.PACKET):
                messages = read_inner_messages(valve.Packet.FromString(payload).data)
                payload = packet(each for each in messages if is_kept(*each))
            elif command == Command.FULL_PACKET:
                payload = valve.FullPacket.FromString(payload)
                for table in [each for each in payload.tables.tables if each.name == MODIFIERS]:
                    payload.tables.tables.remove(table)
            copy.write(command, tick if is_started else BEFORE_START, payload)
            is_started |= command == Command.SYNC_TICK
        copy.close()
    return path


@pytest.fixture(scope="module")
def pair(full_match, tmp_path_factory):
    plain = tmp_path_factory.mktemp("messages") / "plain.dem"
    return copy_without_orders_and_modifiers(full_match, plain), full_match


def compare(name, job, pair, scoreboard):
    plain, busy = pair
    jobs = {name + names.PLAIN: partial(job, plain), name + names.BUSY: partial(job, busy)}
    scoreboard.figures |= least_cpu_s(jobs, rounds=ROUNDS)


def counts(source):
    """The number of orders, and of events of modifiers after the first tick."""
    orders = modifiers = 0
    for batch in gs.open(source).batches(gs.Selection(messages=ORDER, modifiers="*")):
        orders += len(batch.messages.step)
        modifiers += int((batch.steps.tick[batch.modifiers.step] > 0).sum())
    return orders, modifiers


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("GEM_STREAM_THREADS", "1")


def test_unselected(pair, scoreboard):
    compare(names.MAIN_JOB, main_job, pair, scoreboard)


def test_recorded(pair, scoreboard, tmp_path):
    def log_of(path):
        return tmp_path / f"{path.stem}.gemlog"

    compare(names.RECORD, lambda path: gs.record(path, log_of(path), force=True), pair, scoreboard)
    plain, busy = pair
    assert counts(log_of(plain)) == (0, 0)
    assert counts(log_of(busy)) == counts(busy)
    assert min(counts(busy)) > 0

"""What a replay says of itself, and which optional parts it has."""

from dataclasses import dataclass

from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import MAGIC, SIMULATION_MARK, TICKS_PER_SECOND


@dataclass(frozen=True)
class Options:
    game_dir: str = "/dota_v6900/dota"
    build_num: int = 9912
    server_name: bytes = SIMULATION_MARK
    tick_offset: int = 3000  # the server's tick at the first frame
    full_packet_ticks: int | None = 60 * TICKS_PER_SECOND  # None: only those that are asked for
    serialized_entities: bool = True
    combat_log: bool = True
    deletion_list: bool = False  # the empty list that ended each delta until April 2024
    compress: bool = True


def header_and_server_info(
    options: Options, classes: int
) -> tuple[valve.FileHeader, valve.ServerInfo]:
    header = valve.FileHeader(
        stamp=MAGIC,
        server_name=options.server_name,
        client_name=b"SourceTV Demo",
        map=b"start",
        game_directory=options.game_dir.encode(),
        build_num=options.build_num,
    )
    server = valve.ServerInfo(
        max_classes=classes + (classes.bit_count() == 1),  # parsers disagree at a power of two
        tick_interval=1 / TICKS_PER_SECOND,
        game_dir=options.game_dir.encode(),
        map=b"start",
        host_name=options.server_name,
    )
    return header, server

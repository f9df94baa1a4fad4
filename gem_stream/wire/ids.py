"""The numbers and marks of the container: frames, and the messages inside packets."""

from enum import IntEnum

MAGIC = b"PBDEMS2\0"
PREAMBLE_BYTES = 16  # the magic and two offsets, which a file that is still growing lacks
COMPRESSED = 64  # this bit of a command marks a Snappy block
BEFORE_START = 0xFFFFFFFF  # the tick of sign-on frames
TICKS_PER_SECOND = 30
SIMULATION_MARK = b"gem-stream simulation"  # as the name of the server

SERIAL_BITS = 17
HANDLE_INDEX_BITS = 14
HANDLE_SERIAL_BITS = 10
NULL_HANDLE = 0xFFFFFF


class Command(IntEnum):
    STOP = 0
    FILE_HEADER = 1
    FILE_INFO = 2
    SYNC_TICK = 3
    SEND_TABLES = 4
    CLASS_INFO = 5
    STRING_TABLES = 6
    PACKET = 7
    SIGNON_PACKET = 8
    FULL_PACKET = 13
    SPAWN_GROUPS = 15


class Message(IntEnum):
    TICK = 4
    SERVER_INFO = 40
    CREATE_STRING_TABLE = 44
    UPDATE_STRING_TABLE = 45
    CLEAR_STRING_TABLES = 51
    PACKET_ENTITIES = 55
    GAME_EVENT_LIST = 205
    GAME_EVENT = 207
    COMBAT_LOG_ENTRY = 554


class EntityCommand(IntEnum):
    UPDATE = 0
    LEAVE = 1
    CREATE = 2
    DELETE = 3

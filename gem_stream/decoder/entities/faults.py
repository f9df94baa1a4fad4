"""Why a kernel stopped. Readers return a fault in place of their next bit position."""

from gem_stream.limits import MAX_ARRAY_LENGTH, MAX_LIST_FIELDS, MAX_PATH_DEPTH, MAX_STRING_BYTES

NO_ROOM = -1  # not the input's fault: the output is full

# Inside one entity's field list
BAD_PATH = -2
LONG_LIST = -3
NO_SUCH_FIELD = -4
LONG_ARRAY = -5
LONG_STRING = -6
WRONG_LENGTH = -7
UNKNOWN_ENCODER = -8
BAD_BASELINE = -9

# Between the lists, where nothing after the fault can be found
BAD_INDEX = -10
BAD_CLASS = -11
NO_ENTITY = -12
OVERRUN = -13
LEFTOVER = -14

REASONS = {
    BAD_PATH: f"a field path is malformed or deeper than {MAX_PATH_DEPTH}",
    LONG_LIST: f"a field list does not end, or has more than {MAX_LIST_FIELDS} fields",
    NO_SUCH_FIELD: "a field path leads to no field",
    LONG_ARRAY: f"an array is longer than {MAX_ARRAY_LENGTH}",
    LONG_STRING: f"a string is longer than {MAX_STRING_BYTES} bytes",
    WRONG_LENGTH: "a field list is not as long as the packet says",
    UNKNOWN_ENCODER: "an encoder is unknown, and this replay has no lengths to check a guess by",
    BAD_BASELINE: "its baseline cannot be read",
    BAD_INDEX: "an entity index is out of range",
    BAD_CLASS: "a class id is out of range",
    NO_ENTITY: "an update names an entity that does not exist",
    OVERRUN: "the entities run past the end of their packet",
    LEFTOVER: "the entities end before their packet does",
}


def is_inside_list(fault: int) -> bool:
    return BAD_BASELINE <= fault <= BAD_PATH

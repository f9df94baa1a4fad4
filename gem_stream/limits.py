"""Bounds on input, far above what real replays need. Input past one is refused."""

MIB = 1 << 20

MAX_FRAME_BYTES = 32 * MIB  # before and after Snappy
MAX_STRING_BYTES = 1 << 16  # one text or binary field, or one string-table key
MAX_TABLE_ROWS = 1 << 18
MAX_TABLE_BYTES = 64 * MIB
MAX_ENTITIES = 1 << 14  # the game's own limit
MAX_CLASSES = 1 << 15
MAX_FIELDS = 1 << 15  # distinct names, an array's elements counting as one
MAX_NODES = 1 << 16  # declarations or serializers in the send tables
MAX_ARRAY_LENGTH = 1 << 16
MAX_ARRAY_NESTING = 3
MAX_PATH_DEPTH = 12
MAX_LIST_FIELDS = 1 << 17  # written to one entity at once
MAX_PACKET_WRITES = 1 << 22
MAX_VARIANT_POINTERS = 64
MAX_PACKET_MESSAGES = 1 << 16
MAX_NAME_DELAY_STEPS = 60  # that a batch waits for a name which one of its events uses
MAX_MODIFIER_EVENTS = 1 << 21  # in one run of packets
MAX_MEMBERS = 1 << 22  # the fields of all classes and tables, counted once for each
MAX_COMPRESSION_LAYERS = 2  # a browser may leave its gzip around a download's own bzip2
MAX_INFLATION = 200  # of a compressed file through all its layers, beyond FREE_INFLATION_BYTES
FREE_INFLATION_BYTES = 64 * MIB
MIN_STREAM_BYTES = 1024  # on average, in each compressed stream of a file beyond FREE_STREAMS
FREE_STREAMS = 4096
MAX_BODY_BYTES = 32 * MIB  # of one answer from a broadcast's relay, before and after gzip
MAX_DOWNLOAD_BYTES = 1024 * MIB  # of a replay, as it is served
MAX_BODY_FRAMES = 1 << 16
MAX_POST_BYTES = 2 * MIB  # from the game's client
MAX_POSTED_WARDS = 1024  # of one post; more are left out
MAX_POSTED_NAMES = 1 << 14  # of heroes, items and abilities in one match; more are null
IDLE_TIMEOUT_S = 180.0  # of a tail, by default: the game may hold a match back for two minutes

MAX_LOG_RECORD_BYTES = 64 * MIB  # before and after zstd
MAX_LOG_PARTS = 1 << 12  # of one record
MAX_LOG_STEPS = 1 << 12  # in one record
MAX_LOG_ROWS = 1 << 21  # entity events, writes, combat entries and their fields, in one record
MAX_CHECKPOINT_BYTES = 256 * MIB  # before and after compression
MAX_CHECKPOINT_VALUES = 1 << 25  # numbers, texts and containers; an array's content is one
MAX_CHECKPOINT_VALUES_PER_BYTE = 32  # of the file, beyond the next
FREE_CHECKPOINT_VALUES = 1 << 22
MAX_CHECKPOINT_REPEATS = 1 << 24  # values that one state's references to shared objects stand for
MAX_LOOKED_UP_VALUES = 1 << 24  # that the game view keeps, over all entities
LONGEST_MATCH_S = 1e6  # a time beyond this is damage; reducers may size arrays by the clock

"""Every bound on input. Each is far above what a real match needs.

Input past a bound is refused at once, unless its comment says otherwise, and all that came before
it stands. The bounds on a log are part of its format.
"""

MIB = 1 << 20

# Files and their compression
MAX_COMPRESSION_LAYERS = 2  # a browser may leave its gzip around a download's own bzip2
FREE_INFLATION_BYTES = 64 * MIB  # any compressed file may grow to this size
MAX_INFLATION = 200  # beyond that, it may grow to this many times its size, through all layers
FREE_STREAMS = 4096  # any file may have this many compressed streams
MIN_STREAM_BYTES = 1024  # it may have one more stream for each of this many bytes that they hold

# Frames, packets and string tables
MAX_FRAME_BYTES = 32 * MIB  # a frame or a packed string table, before and after Snappy
MAX_PACKET_MESSAGES = 1 << 16  # messages in one packet
MAX_PACKET_WRITES = 1 << 22  # values that one packet writes, or that all baselines hold
MAX_MODIFIER_EVENTS = 1 << 21  # in one run of packets; with more, modifiers are set aside
MAX_STRING_TABLES = 1024  # string tables of one match
MAX_TABLE_ROWS = 1 << 18  # rows of one string table
MAX_TABLE_BYTES = 64 * MIB  # its keys and values together
MAX_NAME_DELAY_STEPS = 60  # packets that an event waits for its name; then the name is null
LONGEST_MATCH_S = 1e6  # a time beyond this is null, as reducers may size arrays by the clock

# The schema
MAX_CLASSES = 1 << 15  # classes of entity
MAX_FIELDS = 1 << 15  # distinct fields, an array's elements counting as one
MAX_NODES = 1 << 16  # declarations, or serializers, in the send tables
MAX_MEMBERS = 1 << 22  # the fields of all classes and tables, counted once for each
MAX_VARIANT_POINTERS = 64  # pointers that choose among several kinds of table
MAX_ARRAY_NESTING = 3  # arrays inside arrays; fields beneath more are left out, with a warning

# Entities. A class that passes one of the last four is set aside, if its replay has lengths.
MAX_ENTITIES = 1 << 14  # entities at once, which is the game's own limit
MAX_LOOKED_UP_VALUES = 1 << 24  # values that the game view keeps, over all entities
MAX_ARRAY_LENGTH = 1 << 16  # elements of one array
MAX_PATH_DEPTH = 12  # levels of a field's path; the game uses 7
MAX_LIST_FIELDS = 1 << 17  # fields that are written to one entity at once
MAX_STRING_BYTES = 1 << 16  # one text or binary value, or one key of a string table

# The network
MAX_BODY_BYTES = 32 * MIB  # one answer of a relay or of OpenDota, before and after gzip
MAX_BODY_FRAMES = 1 << 16  # frames in one answer of a relay
MAX_DOWNLOAD_BYTES = 1024 * MIB  # a replay, as it is served
MAX_POST_BYTES = 2 * MIB  # one post of the game's client
MAX_POSTED_WARDS = 1024  # wards in one post; more are left out
MAX_POSTED_NAMES = 1 << 14  # names of heroes, items and abilities in one match; more are null
IDLE_TIMEOUT_S = 180.0  # a tail's default wait, as the game may hold a match back for two minutes

# One record of a log
MAX_LOG_RECORD_BYTES = 64 * MIB  # its size, before and after zstd
MAX_LOG_PARTS = 1 << 12  # its parts, or the sections of one kind of event
MAX_LOG_STEPS = 1 << 12  # its steps
MAX_LOG_ROWS = 1 << 21  # its events and their values together

# A checkpoint. Its values are numbers, texts and containers, and an array's content is one.
MAX_CHECKPOINT_BYTES = 256 * MIB  # its size, before and after compression
FREE_CHECKPOINT_VALUES = 1 << 22  # any checkpoint may have this many values
MAX_CHECKPOINT_VALUES_PER_BYTE = 32  # it may have this many more for each byte of the file
MAX_CHECKPOINT_VALUES = 1 << 25  # but never more than this
MAX_CHECKPOINT_REPEATS = 1 << 24  # values that one state's references to shared objects stand for

# Answers
MAX_EVENT_CELLS = 200_000_000  # cells of a table of events in memory, which then takes some 3 GB

from collections.abc import Iterable as _Iterable
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar
from typing import Optional as _Optional
from typing import Union as _Union

from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from google.protobuf.internal import containers as _containers

DESCRIPTOR: _descriptor.FileDescriptor

class FileHeader(_message.Message):
    __slots__ = ("build_num", "client_name", "game_directory", "map", "server_name", "stamp")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    SERVER_NAME_FIELD_NUMBER: _ClassVar[int]
    CLIENT_NAME_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    GAME_DIRECTORY_FIELD_NUMBER: _ClassVar[int]
    BUILD_NUM_FIELD_NUMBER: _ClassVar[int]
    stamp: bytes
    server_name: bytes
    client_name: bytes
    map: bytes
    game_directory: bytes
    build_num: int
    def __init__(
        self,
        stamp: _Optional[bytes] = ...,
        server_name: _Optional[bytes] = ...,
        client_name: _Optional[bytes] = ...,
        map: _Optional[bytes] = ...,
        game_directory: _Optional[bytes] = ...,
        build_num: _Optional[int] = ...,
    ) -> None: ...

class FileInfo(_message.Message):
    __slots__ = ("game", "playback_frames", "playback_ticks", "playback_time")
    class Player(_message.Message):
        __slots__ = ("hero", "is_fake_client", "name", "steam_id", "team")
        HERO_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        IS_FAKE_CLIENT_FIELD_NUMBER: _ClassVar[int]
        STEAM_ID_FIELD_NUMBER: _ClassVar[int]
        TEAM_FIELD_NUMBER: _ClassVar[int]
        hero: bytes
        name: bytes
        is_fake_client: bool
        steam_id: int
        team: int
        def __init__(
            self,
            hero: _Optional[bytes] = ...,
            name: _Optional[bytes] = ...,
            is_fake_client: bool = ...,
            steam_id: _Optional[int] = ...,
            team: _Optional[int] = ...,
        ) -> None: ...

    class PickBan(_message.Message):
        __slots__ = ("hero_id", "is_pick", "team")
        IS_PICK_FIELD_NUMBER: _ClassVar[int]
        TEAM_FIELD_NUMBER: _ClassVar[int]
        HERO_ID_FIELD_NUMBER: _ClassVar[int]
        is_pick: bool
        team: int
        hero_id: int
        def __init__(
            self, is_pick: bool = ..., team: _Optional[int] = ..., hero_id: _Optional[int] = ...
        ) -> None: ...

    class Dota(_message.Message):
        __slots__ = (
            "dire_team_id",
            "dire_team_tag",
            "end_time",
            "game_mode",
            "league_id",
            "match_id",
            "picks_bans",
            "players",
            "radiant_team_id",
            "radiant_team_tag",
            "winner",
        )
        MATCH_ID_FIELD_NUMBER: _ClassVar[int]
        GAME_MODE_FIELD_NUMBER: _ClassVar[int]
        WINNER_FIELD_NUMBER: _ClassVar[int]
        PLAYERS_FIELD_NUMBER: _ClassVar[int]
        LEAGUE_ID_FIELD_NUMBER: _ClassVar[int]
        PICKS_BANS_FIELD_NUMBER: _ClassVar[int]
        RADIANT_TEAM_ID_FIELD_NUMBER: _ClassVar[int]
        DIRE_TEAM_ID_FIELD_NUMBER: _ClassVar[int]
        RADIANT_TEAM_TAG_FIELD_NUMBER: _ClassVar[int]
        DIRE_TEAM_TAG_FIELD_NUMBER: _ClassVar[int]
        END_TIME_FIELD_NUMBER: _ClassVar[int]
        match_id: int
        game_mode: int
        winner: int
        players: _containers.RepeatedCompositeFieldContainer[FileInfo.Player]
        league_id: int
        picks_bans: _containers.RepeatedCompositeFieldContainer[FileInfo.PickBan]
        radiant_team_id: int
        dire_team_id: int
        radiant_team_tag: bytes
        dire_team_tag: bytes
        end_time: int
        def __init__(
            self,
            match_id: _Optional[int] = ...,
            game_mode: _Optional[int] = ...,
            winner: _Optional[int] = ...,
            players: _Optional[_Iterable[_Union[FileInfo.Player, _Mapping]]] = ...,
            league_id: _Optional[int] = ...,
            picks_bans: _Optional[_Iterable[_Union[FileInfo.PickBan, _Mapping]]] = ...,
            radiant_team_id: _Optional[int] = ...,
            dire_team_id: _Optional[int] = ...,
            radiant_team_tag: _Optional[bytes] = ...,
            dire_team_tag: _Optional[bytes] = ...,
            end_time: _Optional[int] = ...,
        ) -> None: ...

    class Game(_message.Message):
        __slots__ = ("dota",)
        DOTA_FIELD_NUMBER: _ClassVar[int]
        dota: FileInfo.Dota
        def __init__(self, dota: _Optional[_Union[FileInfo.Dota, _Mapping]] = ...) -> None: ...

    PLAYBACK_TIME_FIELD_NUMBER: _ClassVar[int]
    PLAYBACK_TICKS_FIELD_NUMBER: _ClassVar[int]
    PLAYBACK_FRAMES_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    playback_time: float
    playback_ticks: int
    playback_frames: int
    game: FileInfo.Game
    def __init__(
        self,
        playback_time: _Optional[float] = ...,
        playback_ticks: _Optional[int] = ...,
        playback_frames: _Optional[int] = ...,
        game: _Optional[_Union[FileInfo.Game, _Mapping]] = ...,
    ) -> None: ...

class Packet(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class FullPacket(_message.Message):
    __slots__ = ("packet", "tables")
    TABLES_FIELD_NUMBER: _ClassVar[int]
    PACKET_FIELD_NUMBER: _ClassVar[int]
    tables: StringTables
    packet: Packet
    def __init__(
        self,
        tables: _Optional[_Union[StringTables, _Mapping]] = ...,
        packet: _Optional[_Union[Packet, _Mapping]] = ...,
    ) -> None: ...

class SendTables(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ClassInfo(_message.Message):
    __slots__ = ("classes",)
    class Class(_message.Message):
        __slots__ = ("class_id", "network_name")
        CLASS_ID_FIELD_NUMBER: _ClassVar[int]
        NETWORK_NAME_FIELD_NUMBER: _ClassVar[int]
        class_id: int
        network_name: bytes
        def __init__(
            self, class_id: _Optional[int] = ..., network_name: _Optional[bytes] = ...
        ) -> None: ...

    CLASSES_FIELD_NUMBER: _ClassVar[int]
    classes: _containers.RepeatedCompositeFieldContainer[ClassInfo.Class]
    def __init__(
        self, classes: _Optional[_Iterable[_Union[ClassInfo.Class, _Mapping]]] = ...
    ) -> None: ...

class StringTables(_message.Message):
    __slots__ = ("tables",)
    class Row(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: bytes
        value: bytes
        def __init__(self, key: _Optional[bytes] = ..., value: _Optional[bytes] = ...) -> None: ...

    class Table(_message.Message):
        __slots__ = ("flags", "name", "rows")
        NAME_FIELD_NUMBER: _ClassVar[int]
        ROWS_FIELD_NUMBER: _ClassVar[int]
        FLAGS_FIELD_NUMBER: _ClassVar[int]
        name: bytes
        rows: _containers.RepeatedCompositeFieldContainer[StringTables.Row]
        flags: int
        def __init__(
            self,
            name: _Optional[bytes] = ...,
            rows: _Optional[_Iterable[_Union[StringTables.Row, _Mapping]]] = ...,
            flags: _Optional[int] = ...,
        ) -> None: ...

    TABLES_FIELD_NUMBER: _ClassVar[int]
    tables: _containers.RepeatedCompositeFieldContainer[StringTables.Table]
    def __init__(
        self, tables: _Optional[_Iterable[_Union[StringTables.Table, _Mapping]]] = ...
    ) -> None: ...

class FlattenedSerializer(_message.Message):
    __slots__ = ("fields", "serializers", "sizes", "symbols")
    class Serializer(_message.Message):
        __slots__ = ("fields", "name_sym", "version")
        NAME_SYM_FIELD_NUMBER: _ClassVar[int]
        VERSION_FIELD_NUMBER: _ClassVar[int]
        FIELDS_FIELD_NUMBER: _ClassVar[int]
        name_sym: int
        version: int
        fields: _containers.RepeatedScalarFieldContainer[int]
        def __init__(
            self,
            name_sym: _Optional[int] = ...,
            version: _Optional[int] = ...,
            fields: _Optional[_Iterable[int]] = ...,
        ) -> None: ...

    class Variant(_message.Message):
        __slots__ = ("serializer_sym", "version")
        SERIALIZER_SYM_FIELD_NUMBER: _ClassVar[int]
        VERSION_FIELD_NUMBER: _ClassVar[int]
        serializer_sym: int
        version: int
        def __init__(
            self, serializer_sym: _Optional[int] = ..., version: _Optional[int] = ...
        ) -> None: ...

    class EnumInfo(_message.Message):
        __slots__ = ("is_signed",)
        IS_SIGNED_FIELD_NUMBER: _ClassVar[int]
        is_signed: bool
        def __init__(self, is_signed: bool = ...) -> None: ...

    class Field(_message.Message):
        __slots__ = (
            "bit_count",
            "encoder_sym",
            "enum_info",
            "flags",
            "high",
            "low",
            "name_sym",
            "send_node_sym",
            "serializer_sym",
            "serializer_version",
            "type_sym",
            "variants",
        )
        TYPE_SYM_FIELD_NUMBER: _ClassVar[int]
        NAME_SYM_FIELD_NUMBER: _ClassVar[int]
        BIT_COUNT_FIELD_NUMBER: _ClassVar[int]
        LOW_FIELD_NUMBER: _ClassVar[int]
        HIGH_FIELD_NUMBER: _ClassVar[int]
        FLAGS_FIELD_NUMBER: _ClassVar[int]
        SERIALIZER_SYM_FIELD_NUMBER: _ClassVar[int]
        SERIALIZER_VERSION_FIELD_NUMBER: _ClassVar[int]
        SEND_NODE_SYM_FIELD_NUMBER: _ClassVar[int]
        ENCODER_SYM_FIELD_NUMBER: _ClassVar[int]
        VARIANTS_FIELD_NUMBER: _ClassVar[int]
        ENUM_INFO_FIELD_NUMBER: _ClassVar[int]
        type_sym: int
        name_sym: int
        bit_count: int
        low: float
        high: float
        flags: int
        serializer_sym: int
        serializer_version: int
        send_node_sym: int
        encoder_sym: int
        variants: _containers.RepeatedCompositeFieldContainer[FlattenedSerializer.Variant]
        enum_info: FlattenedSerializer.EnumInfo
        def __init__(
            self,
            type_sym: _Optional[int] = ...,
            name_sym: _Optional[int] = ...,
            bit_count: _Optional[int] = ...,
            low: _Optional[float] = ...,
            high: _Optional[float] = ...,
            flags: _Optional[int] = ...,
            serializer_sym: _Optional[int] = ...,
            serializer_version: _Optional[int] = ...,
            send_node_sym: _Optional[int] = ...,
            encoder_sym: _Optional[int] = ...,
            variants: _Optional[_Iterable[_Union[FlattenedSerializer.Variant, _Mapping]]] = ...,
            enum_info: _Optional[_Union[FlattenedSerializer.EnumInfo, _Mapping]] = ...,
        ) -> None: ...

    class Sizes(_message.Message):
        __slots__ = ("angle", "coord_frac", "coord_int", "normal")
        COORD_INT_FIELD_NUMBER: _ClassVar[int]
        COORD_FRAC_FIELD_NUMBER: _ClassVar[int]
        NORMAL_FIELD_NUMBER: _ClassVar[int]
        ANGLE_FIELD_NUMBER: _ClassVar[int]
        coord_int: int
        coord_frac: int
        normal: int
        angle: int
        def __init__(
            self,
            coord_int: _Optional[int] = ...,
            coord_frac: _Optional[int] = ...,
            normal: _Optional[int] = ...,
            angle: _Optional[int] = ...,
        ) -> None: ...

    SERIALIZERS_FIELD_NUMBER: _ClassVar[int]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    serializers: _containers.RepeatedCompositeFieldContainer[FlattenedSerializer.Serializer]
    symbols: _containers.RepeatedScalarFieldContainer[bytes]
    fields: _containers.RepeatedCompositeFieldContainer[FlattenedSerializer.Field]
    sizes: FlattenedSerializer.Sizes
    def __init__(
        self,
        serializers: _Optional[_Iterable[_Union[FlattenedSerializer.Serializer, _Mapping]]] = ...,
        symbols: _Optional[_Iterable[bytes]] = ...,
        fields: _Optional[_Iterable[_Union[FlattenedSerializer.Field, _Mapping]]] = ...,
        sizes: _Optional[_Union[FlattenedSerializer.Sizes, _Mapping]] = ...,
    ) -> None: ...

class Tick(_message.Message):
    __slots__ = ("tick",)
    TICK_FIELD_NUMBER: _ClassVar[int]
    tick: int
    def __init__(self, tick: _Optional[int] = ...) -> None: ...

class ServerInfo(_message.Message):
    __slots__ = ("game_dir", "host_name", "map", "max_classes", "session", "tick_interval")
    class Alias(_message.Message):
        __slots__ = ("bit_count", "flags", "high", "low", "name")
        NAME_FIELD_NUMBER: _ClassVar[int]
        BIT_COUNT_FIELD_NUMBER: _ClassVar[int]
        FLAGS_FIELD_NUMBER: _ClassVar[int]
        LOW_FIELD_NUMBER: _ClassVar[int]
        HIGH_FIELD_NUMBER: _ClassVar[int]
        name: bytes
        bit_count: int
        flags: int
        low: float
        high: float
        def __init__(
            self,
            name: _Optional[bytes] = ...,
            bit_count: _Optional[int] = ...,
            flags: _Optional[int] = ...,
            low: _Optional[float] = ...,
            high: _Optional[float] = ...,
        ) -> None: ...

    class Session(_message.Message):
        __slots__ = ("aliases",)
        ALIASES_FIELD_NUMBER: _ClassVar[int]
        aliases: _containers.RepeatedCompositeFieldContainer[ServerInfo.Alias]
        def __init__(
            self, aliases: _Optional[_Iterable[_Union[ServerInfo.Alias, _Mapping]]] = ...
        ) -> None: ...

    MAX_CLASSES_FIELD_NUMBER: _ClassVar[int]
    TICK_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    GAME_DIR_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    HOST_NAME_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    max_classes: int
    tick_interval: float
    game_dir: bytes
    map: bytes
    host_name: bytes
    session: ServerInfo.Session
    def __init__(
        self,
        max_classes: _Optional[int] = ...,
        tick_interval: _Optional[float] = ...,
        game_dir: _Optional[bytes] = ...,
        map: _Optional[bytes] = ...,
        host_name: _Optional[bytes] = ...,
        session: _Optional[_Union[ServerInfo.Session, _Mapping]] = ...,
    ) -> None: ...

class CreateStringTable(_message.Message):
    __slots__ = (
        "compressed",
        "count",
        "data",
        "fixed_size",
        "flags",
        "name",
        "size",
        "size_bits",
        "uncompressed_size",
        "varint_bitcounts",
    )
    NAME_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FIXED_SIZE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    SIZE_BITS_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    UNCOMPRESSED_SIZE_FIELD_NUMBER: _ClassVar[int]
    COMPRESSED_FIELD_NUMBER: _ClassVar[int]
    VARINT_BITCOUNTS_FIELD_NUMBER: _ClassVar[int]
    name: bytes
    count: int
    fixed_size: bool
    size: int
    size_bits: int
    flags: int
    data: bytes
    uncompressed_size: int
    compressed: bool
    varint_bitcounts: bool
    def __init__(
        self,
        name: _Optional[bytes] = ...,
        count: _Optional[int] = ...,
        fixed_size: bool = ...,
        size: _Optional[int] = ...,
        size_bits: _Optional[int] = ...,
        flags: _Optional[int] = ...,
        data: _Optional[bytes] = ...,
        uncompressed_size: _Optional[int] = ...,
        compressed: bool = ...,
        varint_bitcounts: bool = ...,
    ) -> None: ...

class UpdateStringTable(_message.Message):
    __slots__ = ("count", "data", "table_id")
    TABLE_ID_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    table_id: int
    count: int
    data: bytes
    def __init__(
        self,
        table_id: _Optional[int] = ...,
        count: _Optional[int] = ...,
        data: _Optional[bytes] = ...,
    ) -> None: ...

class PacketEntities(_message.Message):
    __slots__ = (
        "alternate_baselines",
        "baseline",
        "count",
        "data",
        "delta_from",
        "has_pvs_vis_bits",
        "is_delta",
        "max_entries",
        "serialized_entities",
        "server_tick",
        "update_baseline",
    )
    class AlternateBaseline(_message.Message):
        __slots__ = ("entity", "row")
        ENTITY_FIELD_NUMBER: _ClassVar[int]
        ROW_FIELD_NUMBER: _ClassVar[int]
        entity: int
        row: int
        def __init__(self, entity: _Optional[int] = ..., row: _Optional[int] = ...) -> None: ...

    MAX_ENTRIES_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    IS_DELTA_FIELD_NUMBER: _ClassVar[int]
    UPDATE_BASELINE_FIELD_NUMBER: _ClassVar[int]
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    DELTA_FROM_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    SERVER_TICK_FIELD_NUMBER: _ClassVar[int]
    SERIALIZED_ENTITIES_FIELD_NUMBER: _ClassVar[int]
    ALTERNATE_BASELINES_FIELD_NUMBER: _ClassVar[int]
    HAS_PVS_VIS_BITS_FIELD_NUMBER: _ClassVar[int]
    max_entries: int
    count: int
    is_delta: bool
    update_baseline: bool
    baseline: int
    delta_from: int
    data: bytes
    server_tick: int
    serialized_entities: bytes
    alternate_baselines: _containers.RepeatedCompositeFieldContainer[
        PacketEntities.AlternateBaseline
    ]
    has_pvs_vis_bits: int
    def __init__(
        self,
        max_entries: _Optional[int] = ...,
        count: _Optional[int] = ...,
        is_delta: bool = ...,
        update_baseline: bool = ...,
        baseline: _Optional[int] = ...,
        delta_from: _Optional[int] = ...,
        data: _Optional[bytes] = ...,
        server_tick: _Optional[int] = ...,
        serialized_entities: _Optional[bytes] = ...,
        alternate_baselines: _Optional[
            _Iterable[_Union[PacketEntities.AlternateBaseline, _Mapping]]
        ] = ...,
        has_pvs_vis_bits: _Optional[int] = ...,
    ) -> None: ...

class GameEventList(_message.Message):
    __slots__ = ("events",)
    class Key(_message.Message):
        __slots__ = ("name", "type")
        TYPE_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        type: int
        name: bytes
        def __init__(self, type: _Optional[int] = ..., name: _Optional[bytes] = ...) -> None: ...

    class Event(_message.Message):
        __slots__ = ("id", "keys", "name")
        ID_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        KEYS_FIELD_NUMBER: _ClassVar[int]
        id: int
        name: bytes
        keys: _containers.RepeatedCompositeFieldContainer[GameEventList.Key]
        def __init__(
            self,
            id: _Optional[int] = ...,
            name: _Optional[bytes] = ...,
            keys: _Optional[_Iterable[_Union[GameEventList.Key, _Mapping]]] = ...,
        ) -> None: ...

    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[GameEventList.Event]
    def __init__(
        self, events: _Optional[_Iterable[_Union[GameEventList.Event, _Mapping]]] = ...
    ) -> None: ...

class GameEvent(_message.Message):
    __slots__ = ("id", "keys")
    class Key(_message.Message):
        __slots__ = ("byte", "flag", "long", "real", "short", "text", "type", "wide")
        TYPE_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        REAL_FIELD_NUMBER: _ClassVar[int]
        LONG_FIELD_NUMBER: _ClassVar[int]
        SHORT_FIELD_NUMBER: _ClassVar[int]
        BYTE_FIELD_NUMBER: _ClassVar[int]
        FLAG_FIELD_NUMBER: _ClassVar[int]
        WIDE_FIELD_NUMBER: _ClassVar[int]
        type: int
        text: bytes
        real: float
        long: int
        short: int
        byte: int
        flag: bool
        wide: int
        def __init__(
            self,
            type: _Optional[int] = ...,
            text: _Optional[bytes] = ...,
            real: _Optional[float] = ...,
            long: _Optional[int] = ...,
            short: _Optional[int] = ...,
            byte: _Optional[int] = ...,
            flag: bool = ...,
            wide: _Optional[int] = ...,
        ) -> None: ...

    ID_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    id: int
    keys: _containers.RepeatedCompositeFieldContainer[GameEvent.Key]
    def __init__(
        self,
        id: _Optional[int] = ...,
        keys: _Optional[_Iterable[_Union[GameEvent.Key, _Mapping]]] = ...,
    ) -> None: ...

class Modifier(_message.Message):
    __slots__ = (
        "ability",
        "ability_level",
        "caster",
        "creation_time",
        "duration",
        "entry_type",
        "index",
        "modifier_class",
        "parent",
        "serial",
        "stack_count",
    )
    ENTRY_TYPE_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    MODIFIER_CLASS_FIELD_NUMBER: _ClassVar[int]
    ABILITY_LEVEL_FIELD_NUMBER: _ClassVar[int]
    STACK_COUNT_FIELD_NUMBER: _ClassVar[int]
    CREATION_TIME_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    CASTER_FIELD_NUMBER: _ClassVar[int]
    ABILITY_FIELD_NUMBER: _ClassVar[int]
    entry_type: int
    parent: int
    index: int
    serial: int
    modifier_class: int
    ability_level: int
    stack_count: int
    creation_time: float
    duration: float
    caster: int
    ability: int
    def __init__(
        self,
        entry_type: _Optional[int] = ...,
        parent: _Optional[int] = ...,
        index: _Optional[int] = ...,
        serial: _Optional[int] = ...,
        modifier_class: _Optional[int] = ...,
        ability_level: _Optional[int] = ...,
        stack_count: _Optional[int] = ...,
        creation_time: _Optional[float] = ...,
        duration: _Optional[float] = ...,
        caster: _Optional[int] = ...,
        ability: _Optional[int] = ...,
    ) -> None: ...

class CombatLogEntry(_message.Message):
    __slots__ = (
        "ability_level",
        "assist_players",
        "attacker",
        "attacker_team",
        "damage_source",
        "damage_type",
        "gold_reason",
        "health",
        "inflictor",
        "is_attacker_hero",
        "is_attacker_illusion",
        "is_target_hero",
        "is_target_illusion",
        "is_visible_dire",
        "is_visible_radiant",
        "location_x",
        "location_y",
        "modifier_duration",
        "root_modifier",
        "silence_modifier",
        "slow_duration",
        "stun_duration",
        "target",
        "target_source",
        "target_team",
        "timestamp",
        "timestamp_raw",
        "type",
        "value",
        "will_reincarnate",
        "xp_reason",
    )
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TARGET_SOURCE_FIELD_NUMBER: _ClassVar[int]
    ATTACKER_FIELD_NUMBER: _ClassVar[int]
    DAMAGE_SOURCE_FIELD_NUMBER: _ClassVar[int]
    INFLICTOR_FIELD_NUMBER: _ClassVar[int]
    IS_ATTACKER_ILLUSION_FIELD_NUMBER: _ClassVar[int]
    IS_ATTACKER_HERO_FIELD_NUMBER: _ClassVar[int]
    IS_TARGET_ILLUSION_FIELD_NUMBER: _ClassVar[int]
    IS_TARGET_HERO_FIELD_NUMBER: _ClassVar[int]
    IS_VISIBLE_RADIANT_FIELD_NUMBER: _ClassVar[int]
    IS_VISIBLE_DIRE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    HEALTH_FIELD_NUMBER: _ClassVar[int]
    TIMESTAMP_FIELD_NUMBER: _ClassVar[int]
    STUN_DURATION_FIELD_NUMBER: _ClassVar[int]
    SLOW_DURATION_FIELD_NUMBER: _ClassVar[int]
    ABILITY_LEVEL_FIELD_NUMBER: _ClassVar[int]
    LOCATION_X_FIELD_NUMBER: _ClassVar[int]
    LOCATION_Y_FIELD_NUMBER: _ClassVar[int]
    GOLD_REASON_FIELD_NUMBER: _ClassVar[int]
    TIMESTAMP_RAW_FIELD_NUMBER: _ClassVar[int]
    MODIFIER_DURATION_FIELD_NUMBER: _ClassVar[int]
    XP_REASON_FIELD_NUMBER: _ClassVar[int]
    ATTACKER_TEAM_FIELD_NUMBER: _ClassVar[int]
    TARGET_TEAM_FIELD_NUMBER: _ClassVar[int]
    ASSIST_PLAYERS_FIELD_NUMBER: _ClassVar[int]
    DAMAGE_TYPE_FIELD_NUMBER: _ClassVar[int]
    SILENCE_MODIFIER_FIELD_NUMBER: _ClassVar[int]
    ROOT_MODIFIER_FIELD_NUMBER: _ClassVar[int]
    WILL_REINCARNATE_FIELD_NUMBER: _ClassVar[int]
    type: int
    target: int
    target_source: int
    attacker: int
    damage_source: int
    inflictor: int
    is_attacker_illusion: bool
    is_attacker_hero: bool
    is_target_illusion: bool
    is_target_hero: bool
    is_visible_radiant: bool
    is_visible_dire: bool
    value: int
    health: int
    timestamp: float
    stun_duration: float
    slow_duration: float
    ability_level: int
    location_x: float
    location_y: float
    gold_reason: int
    timestamp_raw: float
    modifier_duration: float
    xp_reason: int
    attacker_team: int
    target_team: int
    assist_players: _containers.RepeatedScalarFieldContainer[int]
    damage_type: int
    silence_modifier: bool
    root_modifier: bool
    will_reincarnate: bool
    def __init__(
        self,
        type: _Optional[int] = ...,
        target: _Optional[int] = ...,
        target_source: _Optional[int] = ...,
        attacker: _Optional[int] = ...,
        damage_source: _Optional[int] = ...,
        inflictor: _Optional[int] = ...,
        is_attacker_illusion: bool = ...,
        is_attacker_hero: bool = ...,
        is_target_illusion: bool = ...,
        is_target_hero: bool = ...,
        is_visible_radiant: bool = ...,
        is_visible_dire: bool = ...,
        value: _Optional[int] = ...,
        health: _Optional[int] = ...,
        timestamp: _Optional[float] = ...,
        stun_duration: _Optional[float] = ...,
        slow_duration: _Optional[float] = ...,
        ability_level: _Optional[int] = ...,
        location_x: _Optional[float] = ...,
        location_y: _Optional[float] = ...,
        gold_reason: _Optional[int] = ...,
        timestamp_raw: _Optional[float] = ...,
        modifier_duration: _Optional[float] = ...,
        xp_reason: _Optional[int] = ...,
        attacker_team: _Optional[int] = ...,
        target_team: _Optional[int] = ...,
        assist_players: _Optional[_Iterable[int]] = ...,
        damage_type: _Optional[int] = ...,
        silence_modifier: bool = ...,
        root_modifier: bool = ...,
        will_reincarnate: bool = ...,
    ) -> None: ...

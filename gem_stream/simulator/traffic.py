"""What a real replay's packets hold besides the script: voice, sounds, particles, animations and
passive modifiers. Each is kept at its share of bytes beside the entities."""

import random
import struct
from collections.abc import Callable
from functools import lru_cache

from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.modifiers import Modifiers
from gem_stream.simulator.writer import ReplayWriter
from gem_stream.wire.bit_writer import varint
from gem_stream.wire.messages import IDS

# Percent of a packet's bytes. benchmarks/README.md says which are real and which assumed.
_ENTITIES, _VOICE, _SOUNDS, _PARTICLES, _ANIMATIONS, _REFRESHES = 42.3, 37.6, 1.8, 2.7, 2.7, 3.1
_PASSIVES_OF_HERO, _PASSIVES_OF_CREEP = 50, 5  # about 1,800 rows late in a match
_PASSIVE_NAMES = [f"modifier_passive_{number}" for number in range(150)]
_MODIFIER_BYTES = 38  # of a row in an update of the table
_VOICE_BYTES = range(60, 105)  # of sound in a message, which then has 109 in all on average
_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


def _number(field: int, value: int) -> bytes:
    """A protobuf field that holds a whole number."""
    return _varint(field << 3 | _VARINT) + _varint(value)


def _fixed(field: int, data: bytes) -> bytes:
    return _varint(field << 3 | (_FIXED32 if len(data) == 4 else _FIXED64)) + data


def _bytes(field: int, data: bytes) -> bytes:
    return _varint(field << 3 | _BYTES) + _varint(len(data)) + data


@lru_cache(maxsize=1 << 12)
def _varint(value: int) -> bytes:
    bits, size = varint(value)
    return bits.to_bytes(size // 8, "little")


_OPUS_AT_24_KHZ = _number(1, 2) + _number(5, 24_000)
_CASTER = _fixed(4, bytes(8)) + _number(5, 1) + _number(8, 12)  # account, hearers and entity


def unread_combat_fields(rng: random.Random) -> bytes:
    """Flags and levels that no table uses. They bring an entry to a real one's 66 bytes."""
    flags = dict.fromkeys((7, 9, 36, 48, 57, 65, 69), 0)
    seen = {11: int(rng.random() < 0.9), 12: int(rng.random() < 0.9)}
    levels = {43: rng.randint(1, 30), 44: rng.randint(1, 30)}
    return b"".join(_number(*field) for field in (flags | seen | levels).items())


class Traffic:
    def __init__(self, writer: ReplayWriter, modifiers: Modifiers, rng: random.Random) -> None:
        self._writer, self._modifiers, self._rng = writer, modifiers, rng
        self._passives: dict[WrittenEntity, list[int]] = {}  # their rows, by bearer
        self._units: list[WrittenEntity] = []
        self._serial = 0
        # Each sends one thing, and returns its size.
        self._shares: dict[Callable[[], int], float] = {
            self._voice: _VOICE,
            self._sound: _SOUNDS,
            self._particle: _PARTICLES,
            self._animation: _ANIMATIONS,
            self._refresh: _REFRESHES,
        }
        self._bytes_due = dict.fromkeys(self._shares, 0.0)

    def add_unit(self, unit: WrittenEntity, is_hero: bool) -> None:
        names = self._rng.sample(
            _PASSIVE_NAMES, _PASSIVES_OF_HERO if is_hero else _PASSIVES_OF_CREEP
        )
        add = self._modifiers.add
        self._passives[unit] = [add(name, unit, unit, -1, ability=unit.handle) for name in names]
        self._units.append(unit)

    def remove(self, entity: WrittenEntity) -> None:
        if entity in self._passives:
            self._units.remove(entity)
            for row in self._passives.pop(entity):
                self._modifiers.remove(row)

    def send(self) -> None:
        """Add to the next packet what the last one's entities call for."""
        for send_one, share in self._shares.items():
            due = self._bytes_due[send_one] + self._writer.last_entity_bytes * share / _ENTITIES
            while due > 0:
                due -= send_one()
            self._bytes_due[send_one] = due

    def _message(self, name: str, *fields: bytes) -> int:
        data = b"".join(fields)
        self._writer.message(IDS[name], data)
        self._serial += 1
        return len(data)

    def _voice(self) -> int:
        """Random bytes, as coded speech does not compress."""
        sound = self._rng.randbytes(self._rng.choice(_VOICE_BYTES))
        audio = _OPUS_AT_24_KHZ + _bytes(2, sound) + _number(3, self._serial % 10_000)
        return self._message("VoiceData", _bytes(1, audio), _CASTER)

    def _sound(self) -> int:
        """Its id, its name's hash, its source, a seed and its parameters."""
        rng = self._rng
        source = _number(3, rng.choice(self._units).index)
        return self._message(
            "SosStartSoundEvent",
            _number(1, self._serial) + _fixed(2, rng.randbytes(4)) + source,
            _number(4, rng.getrandbits(14)) + _bytes(5, rng.randbytes(12)),
        )

    def _particle(self) -> int:
        """A new one: its resource, and the unit that it is attached to."""
        rng = self._rng
        created = _fixed(1, rng.randbytes(8)) + _number(3, rng.choice(self._units).handle)
        return self._message(
            "ParticleManager", _number(1, 0), _number(2, self._serial), _bytes(4, created)
        )

    def _animation(self) -> int:
        """A unit, a variant, the playback rate, the cast point and an activity."""
        rng = self._rng
        return self._message(
            "TE_UnitAnimation",
            _number(1, rng.choice(self._units).handle) + _number(2, rng.randrange(4)),
            _fixed(3, struct.pack("<f", 1 + rng.random())),
            _fixed(4, struct.pack("<f", rng.random())),
            _number(6, rng.randrange(1500, 1520)),
        )

    def _refresh(self) -> int:
        """As an aura's modifier is renewed while its bearer stays in range."""
        row = self._rng.choice(self._passives[self._rng.choice(self._units)])
        self._modifiers.change(row, creation_time=self._writer.raw_s)
        return _MODIFIER_BYTES

"""What OpenDota reads from its once-a-second samples, and each player's last gold and items."""

import math
from typing import Any

import msgspec
import numpy as np

import gem_stream as gs

SAMPLED = {  # by OpenDota's key
    "obs_placed": "m_iObserverWardsPlaced",
    "sen_placed": "m_iSentryWardsPlaced",
    "creeps_stacked": "m_iCreepsStacked",
    "camps_stacked": "m_iCampsStacked",
    "rune_pickups": "m_iRunePickups",
    "firstblood_claimed": "m_iFirstBloodClaimed",
    "teamfight_participation": "m_flTeamFightParticipation",
    "towers_killed": "m_iTowerKills",
    "roshans_killed": "m_iRoshanKills",
    "observers_placed": "m_iObserverWardsPlaced",
    "stuns": "m_fStuns",
    "randomed": "m_bHasRandomed",
    "pred_vict": "m_bHasPredictedVictory",
}
_FIGURES = *SAMPLED.values(), "reliable_gold", "unreliable_gold"  # one list is looked up quickest
_FACET = "m_iHeroFacetKey"  # its low byte is the number that OpenDota calls the variant
_CAMPS = list(SAMPLED).index("camps_stacked")

Changes = list[tuple[float, int | None]]  # each value, after the first raw second that has it


class SamplesState(msgspec.Struct):
    """The lists and dicts are by slot."""

    seconds: gs.Seconds
    life_states: list[Changes]
    camps: list[Changes]
    last_sample: list[list[float]] = []
    gold: list[float] = []
    items: list[list[str | None]] = []
    heroes: dict[int, int | None] = {}  # the index of each one's entity
    variants: dict[int, int] = {}
    starts_with_items: bool = False
    is_sparse: bool = False
    is_over: bool = False


class SamplesResult(gs.TableResult, frozen=True, kw_only=True):
    is_sparse: bool = False  # whether some second after the horn has no packet near it
    starts_with_items: bool = False  # whether a hero has some in the source's first step


class Samples(gs.Reducer[SamplesState, SamplesResult]):
    selection = gs.Selection(
        gs.HEROES.classes,
        ("m_lifeState", _FACET),
        must_match=False,
        looks_up=(gs.ITEMS, gs.figures(*_FIGURES)),
        is_optional=True,
    )

    def start(self) -> SamplesState:
        slots = range(gs.SLOTS)
        return SamplesState(gs.Seconds(), [[] for _ in slots], [[] for _ in slots])

    def fold(self, state: SamplesState, batch: gs.Batch) -> None:
        if state.is_over:
            return
        if not state.items:
            state.starts_with_items = any(batch.game.items([0]).flat)
        # The step that ends the match counts for the gold and the items, and is no sample.
        state.is_over = batch.facts.over
        last = 0 if state.is_over else len(batch) - 1
        state.gold = batch.game.figures(_FIGURES, [last])[0, :, len(SAMPLED) :].sum(axis=1).tolist()
        state.items = batch.game.items([last])[0].tolist()
        if not state.is_over:
            _sample(state, batch)

    def is_done(self, state: SamplesState) -> bool:
        return state.is_over

    def result(self, state: SamplesState, match: gs.Match) -> SamplesResult:
        tables = {"last_state": _last_state(state)}
        if match.facts.horn_s is not None and math.isfinite(state.seconds.reached):
            horn = gs.whole_second(match.facts.horn_s)
            seconds = horn + np.arange(state.seconds.reached_from(match.facts.horn_s) + 1)
            tables["last_sample"] = _last_sample(state)
            tables["first_samples"] = _first_samples(state, horn)
            tables["life_states"] = _life_states(state, seconds)
            tables["camps_by_minute"] = _camps_by_minute(state, seconds[::60])
        flags: Any = {"is_sparse": state.is_sparse, "starts_with_items": state.starts_with_items}
        return SamplesResult(match=match, warnings=(), by_name=tables, **flags)


def _sample(state: SamplesState, batch: gs.Batch) -> None:
    before = state.seconds.reached
    new = state.seconds.advance(batch)
    next_seconds = np.append(before, new.last) + 1
    for player in batch.facts.players:
        steps = batch.entities.step[batch.entities.index == player.entity].tolist()
        if batch.is_keyframe or state.heroes.get(player.slot) != player.entity:
            state.heroes[player.slot] = player.entity
            steps.insert(0, 0)
        for step in steps:
            hero = None if player.entity is None else batch.game.at(step).entity(player.entity)
            second = next_seconds[np.searchsorted(new.step, step)]
            _note(state.life_states[player.slot], second, hero and hero.get("m_lifeState"))
            if hero and (facet := hero.get(_FACET)) is not None:
                state.variants[player.slot] = facet & 0xFF
    if not len(new.step):
        return
    samples = batch.game.figures(_FIGURES, new.step)[..., : len(SAMPLED)]
    state.last_sample = samples[-1].tolist()
    camps = np.nan_to_num(samples[..., _CAMPS], nan=-1, posinf=-1, neginf=-1)
    for at, slot in np.argwhere(np.diff(camps, axis=0, prepend=np.nan) != 0).tolist():
        count = int(camps[at, slot])
        _note(state.camps[slot], new.first[at], count if count >= 0 else None)
    if batch.facts.horn_s is not None:
        state.is_sparse |= bool((new.wait_s[np.isfinite(new.wait_s)] > gs.Seconds.CLOSE_S).any())


def _note(changes: Changes, second: float, value: Any) -> None:
    if not changes or changes[-1][1] != value:
        changes.append((float(second), value))


def _values(changes: Changes, seconds: Any) -> Any:
    """In the samples of those raw seconds. It is -1 where unknown."""
    values = np.array([-1, *(-1 if value is None else value for _, value in changes)])
    return values[np.searchsorted([second for second, _ in changes], seconds, "right")]


def _first_samples(state: SamplesState, horn: int) -> gs.Table:
    """The second of the first sample that has each hero."""
    rows = []
    for slot, changes in enumerate(state.life_states):
        seen = [second for second, value in changes if value is not None]
        rows += [(slot, int(second) - horn) for second in seen[:1] if math.isfinite(second)]
    return gs.Table({"slot": int, "second": int}, rows)


def _life_states(state: SamplesState, seconds: Any) -> gs.Table:
    rows = [
        (slot, int(value), int(count))
        for slot, changes in enumerate(state.life_states)
        for value, count in zip(*np.unique_counts(_values(changes, seconds)), strict=True)
        if value >= 0
    ]
    return gs.Table({"slot": int, "life_state": int, "samples": int}, rows)


def _camps_by_minute(state: SamplesState, seconds: Any) -> gs.Table:
    rows = [
        (slot, minute, count if count >= 0 else None)
        for slot, changes in enumerate(state.camps)
        for minute, count in enumerate(_values(changes, seconds).tolist())
    ]
    return gs.Table({"slot": int, "minute": int, "camps_stacked": int}, rows)


def _last_sample(state: SamplesState) -> gs.Table:
    rows = [
        (slot, key, value)
        for slot, values in enumerate(state.last_sample)
        for key, value in zip(SAMPLED, values, strict=True)
        if math.isfinite(value)
    ]
    return gs.Table({"slot": int, "key": str, "value": float}, rows)


def _last_state(state: SamplesState) -> gs.Table:
    rows = [
        (
            slot,
            int(gold) if math.isfinite(gold) else None,
            None if None in items else items,
            state.variants.get(slot),
        )
        for slot, (gold, items) in enumerate(zip(state.gold, state.items, strict=True))
    ]
    return gs.Table({"slot": int, "gold": int, "items": list[str], "hero_variant": int}, rows)

"""What OpenDota reads from its once-a-second samples, and each player's last gold and items."""

import numpy as np

import gem_stream as gs

from ...constants import HELD_ITEMS

SAMPLED = {  # the fields, by OpenDota's key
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
_GOLD = "reliable_gold", "unreliable_gold"
_FACET = "m_iHeroFacetKey"  # its low byte is the number that OpenDota calls the variant
_HEROES = gs.Selection(gs.PLAYERS.classes, _FACET, must_match=False, positions=False)


class SamplesResult(gs.TableResult, frozen=True, kw_only=True):
    is_sparse: bool  # whether some second after the horn has no packet near it
    starts_with_items: bool  # whether a hero has some in the source's first step


class Samples(gs.Sampler[SamplesResult]):
    """Each second's life states and stacks, the last sample's counters, and the last state."""

    selection = gs.Selection(looks_up=(_HEROES, HELD_ITEMS, gs.figures(*SAMPLED.values(), *_GOLD)))
    has_pre_game = True
    tables = {
        "samples": gs.Rows(
            {"second": gs.Second, "slot": int, "life_state": int, "camps_stacked": int}, needs=()
        ),
        "last_sample": gs.Rows({"slot": int, **dict.fromkeys(SAMPLED, float)}, "slot", needs=()),
        "last_state": gs.Rows(
            {"slot": int, "gold": int, "items": list[str], "hero_variant": int}, "slot", needs=()
        ),
    }

    class State(gs.Sampler.State):
        starts_with_items: bool | None = None

    def fold(self, state: State, batch: gs.Batch) -> None:
        super().fold(state, batch)
        game = batch.game
        if state.starts_with_items is None:
            state.starts_with_items = any(game.items([0]).flat)
        # The step that ends the match counts for the gold and the items, though it is no sample.
        (items,), (golds,) = game.items([-1]).tolist(), game.figures(_GOLD, [-1]).sum(axis=2)
        for player in game.players:
            held, gold = items[player.slot], golds[player.slot]
            facet = hero.get(_FACET) if (hero := player.entity) else None
            state.last_state.add(
                slot=player.slot,
                gold=int(gold) if abs(gold) < 1 << 53 else None,
                items=None if None in held else held,
                hero_variant=None if facet is None else facet & 0xFF,
            )

    def sample(self, state: State, due: gs.Due, game: gs.Game) -> None:
        life_states = game.read("m_lifeState", due.step[:, None], game.hero_indexes())[..., 0]
        camps = game.figures(SAMPLED["camps_stacked"], due.step)[..., 0]
        due.add(state.samples, life_state=life_states, camps_stacked=camps)
        (last,) = game.figures([*SAMPLED.values()], due.step[-1:])
        figures = zip(SAMPLED, np.where(np.isfinite(last), last, np.nan).T, strict=True)
        state.last_sample.extend(slot=np.arange(gs.SLOTS), **dict(figures))

    def result(self, state: State, match: gs.Match) -> SamplesResult:
        seconds = self.readings(state, match).time_s
        holes = np.count_nonzero((np.diff(seconds) > 1) & (seconds[1:] >= 0))
        return self.tabulate(
            match,
            self.tables_so_far(state, match)
            if state.knows_horn
            else {"last_state": state.last_state},
            (),
            SamplesResult,
            is_sparse=bool(holes > len(match.gaps)),
            starts_with_items=bool(state.starts_with_items),
        )

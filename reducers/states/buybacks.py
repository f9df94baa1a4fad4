"""What a buyback costs. Patches change the formula, so it is held against the match's own."""

from typing import Any, NamedTuple

import msgspec

import gem_stream as gs

from ..constants import SAME_EVENT_S

SPENT = "gold_spent_on_buybacks"
PRICES = gs.figures(SPENT, "net_worth")
FORMULA = "a buyback costs 200 and a thirteenth of the net worth"
_BASE, _DIVISOR = 200, 13
_SLACK = 0.03  # the net worth is sent a little late. The formula before this one is 5% dearer
# Patch 7.29 brought the formula, and from 7.36 to 7.39 one of Doom's facets raised his cost. A
# replay does not name its patch, so these are the ids of real matches on the safe side of each.
_FORMULA_FROM, _DOOM_FROM, _DOOM_UNTIL = 6_081_890_096, 7_518_788_908, 8_698_668_899


def cost_of(net_worth: Any) -> Any:
    """The cost by today's formula, for one net worth or for an array of them."""
    return _BASE + net_worth // _DIVISOR


class Payment(NamedTuple):
    slot: int
    paid: int
    expected: int

    @property
    def slack(self) -> float:
        return self.paid * _SLACK


class Payments(msgspec.Struct):
    """The match's buybacks, for a reducer's state. It must look up `PRICES`."""

    made: list[Payment] = []
    drops: dict[int, tuple[float, float]] = {}  # by slot: when the net worth last fell, from what

    def doubt(self, player: gs.Player, match_id: int | None) -> str | None:
        """Why the formula may not hold for this player. Their own buybacks count first."""
        own = [each for each in self.made if each.slot == player.slot]
        if _contradict(self.made) or _contradict(own):
            return f"this match's buybacks contradict that {FORMULA}"
        if match_id and match_id < _FORMULA_FROM and not self.made:
            return "the match may be of a patch before 7.29, and no buyback shows its formula"
        is_doom = player.hero == "npc_dota_hero_doom_bringer"
        if match_id and _DOOM_FROM < match_id < _DOOM_UNTIL and is_doom and not own:
            return "Doom may have a facet that raises the cost, and no buyback of his shows it"
        return None

    def fold(self, game: gs.Game) -> None:
        """The net worth may fall a packet before the counter of gold spent rises."""
        worth, spent = game.figure_changes("net_worth"), game.figure_changes(SPENT)
        drops = _listed(worth.take(worth.before - worth.after >= _BASE / 2))
        rises = _listed(spent.take(spent.after > spent.before))
        for step, slot, before, after in sorted(drops + rises, key=lambda change: change[0]):
            then = game.at(step)
            if then.raw_s is None or not (player := then.player(slot)):
                continue
            if after < before:
                self.drops[slot] = then.raw_s, before
                continue
            fell_s, net_worth = self.drops.pop(slot, (None, None))
            if fell_s is None or then.raw_s - fell_s > SAME_EVENT_S:
                net_worth = player.before.get("net_worth")
            if net_worth is not None and not then.follows_long_wait:
                self.made.append(Payment(slot, int(after - before), int(cost_of(net_worth))))


def _contradict(payments: list[Payment]) -> bool:
    """Whether most of them are off the formula."""
    return 2 * sum(abs(p.paid - p.expected) > p.slack for p in payments) > len(payments)


def _listed(changes: gs.Changes) -> list[tuple[int, int, float, float]]:
    columns = changes.step, changes.slot, changes.before, changes.after
    return [*zip(*(each.tolist() for each in columns), strict=True)]

"""OpenDota's teamfights: three or more deaths in quick succession, anywhere on the map."""

import math

import msgspec
import numpy as np

import gem_stream as gs

from .actions import QUIET_S, SECOND, Actions, Figure, Integers, totals

_FEWEST_DEATHS = 3


class Teamfight(msgspec.Struct):
    """A run of deaths, whose times are whole raw seconds."""

    start: int
    last_death: int
    deaths: int = 0

    def end(self, horn_s: float | None) -> float:
        """The second at which it ends. That is a sample's, and none comes before the horn."""
        if horn_s is None:
            return math.inf
        return max(self.last_death + QUIET_S, gs.whole_second(horn_s))


class Teamfights(msgspec.Struct):
    open: list[Teamfight] = []
    seconds: gs.Seconds = msgspec.field(default_factory=gs.Seconds)
    earned_xp: dict[int, list[float]] = {}  # by recent raw second, and slot

    def add_death(self, death: gs.Death, raw_s: float) -> None:
        entry = death.entry
        if entry.attacker == entry.target and not entry.is_attacker_illusion:
            return  # a suicide
        stated_s = entry.details.get("timestamp", math.nan)
        second = gs.whole_second(stated_s if math.isfinite(stated_s) else raw_s)
        if not self.open or second >= self.open[-1].end(death.game.facts.horn_s):
            self.open.append(Teamfight(second - QUIET_S, second))
        self.open[-1].last_death = second
        self.open[-1].deaths += 1

    def settle(self, actions: Actions, batch: gs.Batch, rows: gs.Rows, players: gs.Rows) -> None:
        """Writes each teamfight that has ended. The match's end drops one that is open."""
        if batch.facts.over or (horn_s := batch.facts.horn_s) is None:
            return
        new = self.seconds.advance(batch)
        if len(new.step):
            samples = batch.game.figures(["xp"], new.step)[..., 0].tolist()
            self.earned_xp.update(zip(map(int, new.last.tolist()), samples, strict=True))
        reached, horn = self.seconds.reached, gs.whole_second(horn_s)
        for fight in self.open:
            if fight.deaths >= _FEWEST_DEATHS and reached >= fight.end(horn_s):
                start, end = fight.start, int(fight.end(horn_s))
                times = {"start_s": start - horn, "end_s": end - horn}
                rows.add(**times, last_death_s=fight.last_death - horn, deaths=fight.deaths)
                slots = [player.slot for player in batch.facts.players]
                figures = {n: each[slots] for n, each in self._figures(actions, start, end).items()}
                players.extend(start_s=start - horn, slot=slots, **figures)
        self.open = [fight for fight in self.open if reached <= fight.end(horn_s) + 1]
        oldest = min([reached - QUIET_S - 2, *(fight.start for fight in self.open)])
        self.earned_xp = {second: xp for second, xp in self.earned_xp.items() if second >= oldest}

    def _figures(self, actions: Actions, start: int, end: int) -> dict[str, Integers]:
        """Each figure by slot, from one second to another."""
        sums = totals(actions[(actions[:, SECOND] >= start) & (actions[:, SECOND] <= end)])
        figures = {
            "buybacks": sums[Figure.LOGGED_BUYBACKS],
            "damage": sums[Figure.DAMAGE] + sums[Figure.OTHER_DAMAGE],
            "healing": sums[Figure.HEALING] + sums[Figure.OTHER_HEALING],
            "gold": sums[Figure.GOLD],
            "xp": sums[Figure.XP],
        }
        for name, second in ("xp_start", start), ("xp_end", end):
            xp = np.array(self.earned_xp.get(second, [math.nan] * gs.SLOTS))
            figures[name] = np.ma.array(np.nan_to_num(xp).astype(np.int64), mask=np.isnan(xp))
        return figures

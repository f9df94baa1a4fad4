"""What the topics of a simulated match share. Nothing here knows how a replay is encoded."""

import math
import random
from collections.abc import Iterable
from typing import NamedTuple

from gem_stream.simulator.hero import Hero, Role
from gem_stream.simulator.terms import SPAWN, STEPS_PER_SECOND, TEAMS, at, time_s
from gem_stream.simulator.terrain import Point

STARTING_GOLD = 600
_FIRST_MATCH_ID = 9_000_000_000
_MATCH_TO_AFTERMATH = 7  # real replays run on for a median of 398 s: a seventh of 46 minutes
_HALF_SECOND = (STEPS_PER_SECOND + 1) // 2  # rounded up


class Choice(NamedTuple):
    """A pick or a ban."""

    step: int
    is_pick: bool
    team: int
    hero_id: int


class HeroDeath(NamedTuple):
    """A hero's death. The script's `deaths` has those that the scoreboard counts."""

    step: int
    revival: int
    victim: Hero
    killer: Hero | None  # None for a tower
    attacker: str
    inflictor: str | None
    assists: list[Hero]
    gold_lost: int
    logged: int  # the step of its combat entry, which can be later than the fall


class Fight(NamedTuple):
    """Both teams meet. Any other death happens alone."""

    attackers: list[Hero]
    death_steps: list[int]


class Entry(NamedTuple):
    """A change to a player's running totals, by the ledger's column names."""

    step: int
    changes: dict[str, int]


class Farmed(NamedTuple):
    step: int
    hero: Hero
    unit: str
    kind: str
    gold: int
    camp: str | None


class Blow(NamedTuple):
    """Damage that a player has the credit for, or with `heals` healing."""

    step: int
    hero: Hero
    target: str
    target_team: int
    amount: int
    inflictor: str | None = None  # None for an attack
    victim: Hero | None = None  # if the target is a real hero
    health: int | None = None  # what it leaves, if the script cares
    attacker: str | None = None  # a summon that dealt it
    heals: bool = False


class Use(NamedTuple):
    """A hero casts a spell or uses an item."""

    step: int
    hero: Hero
    name: str
    target: Hero | None = None

    @property
    def is_item(self) -> bool:
        return self.name.startswith("item_")


class Holding(NamedTuple):
    """A hero has an item for a while."""

    hero: Hero
    item: str
    first: int
    last: int | None  # the step at which it is gone
    cell: int = -1  # its index in the hero's array of items, once it is given one


class Purchase(NamedTuple):
    step: int
    hero: Hero
    item: str


class Order(NamedTuple):
    step: int
    hero: Hero
    kind: int


class MatchScript:
    """Each topic reads what the earlier ones have put here, and adds its own."""

    def __init__(
        self, minutes: int, seed: int, is_heavy: bool = False, is_in_season: bool = False
    ) -> None:
        self.minutes, self.seed = minutes, seed
        self.is_heavy = is_heavy  # with as many combat entries and orders as a real match
        self.is_in_season = is_in_season  # the clubs then keep their players and their habits
        self.match_id = _FIRST_MATCH_ID + seed % _FIRST_MATCH_ID
        rng = random.Random(f"outline {seed}")  # as an int, a seed would equal its negative
        self.start = SPAWN  # the recording's first step, which the draft moves back
        self.end = at(60 * minutes + rng.randint(2, 9))
        self.stop = self.end + self.end // _MATCH_TO_AFTERMATH  # the recording's last step
        self.winner = rng.choice(TEAMS)
        self.coach_row = rng.randint(1, 9)
        # The steps by which the horn is past a whole second of raw time. It is late in that
        # second, so that rounding the horn differs from cutting it off.
        self.horn_phase = rng.randrange(9, STEPS_PER_SECOND)
        self.draft: list[Choice] = []
        self.roles: dict[int, Role] = {}  # by hero id, where a pick is meant for one
        self.heroes: list[Hero] = []
        self.fights: list[Fight] = []
        self.deaths: list[HeroDeath] = []
        self.entries: list[list[Entry]] = [[] for _ in range(10)]  # by slot
        self.blows: list[Blow] = []
        self.farm: list[Farmed] = []
        self.uses: list[Use] = []
        self.purchases: list[Purchase] = []
        self.holdings: list[Holding] = []
        self.orders: list[Order] = []
        self.unseen: list[tuple[Hero, int, int]] = []  # in a smoke, from one step to another
        # A hero, the step at which it comes into sight, and that at which it is lost, if it is.
        self.sightings: list[tuple[Hero, int, int | None]] = []
        self.fallen: set[tuple[int, str]] = set()  # buildings, such as (2, "tower4_top")
        self.levels: list[list[int]] = []  # by slot, the step at which each level is reached
        self.skills: list[list[int]] = []  # by slot, the id of the ability that each point went to
        self.stackers: list[Hero] = []  # one for each camp that is stacked

    def team(self, team: int) -> list[Hero]:
        return [hero for hero in self.heroes if hero.team == team]

    def around(self, place: Point, step: int, reach: float = math.inf) -> list[Hero]:
        """The living heroes within reach, nearest first."""
        distances = {hero: math.dist(hero.position(step), place) for hero in self.heroes}
        found = [hero for hero in self.heroes if distances[hero] < reach and hero.is_alive(step)]
        return sorted(found, key=distances.__getitem__)

    def enemies_near(self, hero: Hero, step: int, reach: float = math.inf) -> list[Hero]:
        around = self.around(hero.position(step), step, reach)
        return [other for other in around if other.team != hero.team]

    def send(self, heroes: Iterable[Hero], place: Point, step: int, stay_s: int = 2) -> Hero | None:
        """The nearest of them that is free goes there, and has stood there `stay_s` at `step`."""
        nearest = sorted(heroes, key=lambda hero: math.dist(hero.position(step), place))
        return next((h for h in nearest if h.visit(place, step - at(stay_s), step + at(1))), None)

    def book(self, step: int, hero: Hero, **changes: int) -> None:
        """Add an entry to the player's ledger, unless the match is over by then."""
        if step < self.end:
            self.entries[hero.slot].append(Entry(step, changes))

    def pay_team(self, step: int, team: int, **changes: int) -> None:
        for hero in self.team(team):
            self.book(step, hero, **changes)

    def hurt(
        self, step: int, hero: Hero, victim: Hero, amount: int, inflictor: str | None = None
    ) -> None:
        self.blows.append(Blow(step, hero, victim.name, victim.team, amount, inflictor, victim))

    def wear_down(
        self, step: int, hero: Hero, target: str, team: int, health: int, blows: int
    ) -> None:
        """The hero deals equal blows a second apart, and the one at `step` kills."""
        amount = health // blows
        for left in reversed(range(blows)):
            blow = Blow(step - at(left), hero, target, team, amount, health=left * amount)
            self.blows.append(blow)

    def buy_and_use(self, step: int, hero: Hero, item: str, price: int) -> None:
        """The hero uses a support's consumable, which it has bought two seconds before."""
        bought = step - at(2)
        self.book(bought, hero, gold_spent_on_consumables=price, gold_spent_on_support=price)
        self.purchases.append(Purchase(bought, hero, item))
        self.holdings.append(Holding(hero, item, bought, step))
        self.uses.append(Use(step, hero, item))

    def total(self, hero: Hero, column: str, before: float = math.inf) -> int:
        """The sum of a player's entries, or of those before a step."""
        entries = self.entries[hero.slot]
        return sum(changes.get(column, 0) for step, changes in entries if step < before)

    def net_worth(self, hero: Hero, before: float = math.inf) -> int:
        return STARTING_GOLD + self.total(hero, "net_worth", before)

    def time_within(self, step: int | None) -> float | None:
        """The step's time, or None if the match ends first."""
        return None if step is None or step > self.end else time_s(step)

    def sample_step(self, second: int) -> int:
        """The step at which a reader samples that second of the match.

        It is the first whose raw time, rounded, is `second` past the horn's, which rounds up.
        """
        return at(second) - self.horn_phase + _HALF_SECOND

    def seconds(self) -> list[int]:
        """The seconds that are sampled, from the heroes' spawn to the match's end."""
        whole = range(SPAWN // STEPS_PER_SECOND, self.end // STEPS_PER_SECOND + 2)
        return [second for second in whole if SPAWN <= self.sample_step(second) <= self.end]


def score_of(team: int, deaths: Iterable[HeroDeath]) -> int:
    """How many of the deaths are the team's enemies', whoever or whatever killed them."""
    return sum(death.victim.team != team for death in deaths)

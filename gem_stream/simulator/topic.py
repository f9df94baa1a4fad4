"""What each file of `topics/` offers."""

import random
from collections.abc import Iterable
from typing import Any, ClassVar

from gem_stream.simulator.hero import Hero
from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import Blow, MatchScript
from gem_stream.simulator.stage import Stage

Row = dict[str, Any]
Truth = dict[str, Any]


class Topic:
    """One kind of thing that happens in a simulated match."""

    fields: ClassVar[dict[str, list[Field]]] = {}  # what it adds to our own schema, by serializer

    def __init__(self, script: MatchScript, rng: random.Random) -> None:
        self.script, self.rng = script, rng

    def plan(self) -> None:
        """Decide what happens."""

    def write(self, stage: Stage) -> None:
        """Schedule the entity changes, combat entries and messages that tell of it."""

    def add_truth(self, truth: Truth) -> None:
        """State what happened, from the plan alone."""


def player(hero: Hero) -> Row:
    """The columns that name a player in a table."""
    return {"slot": hero.slot, "hero": hero.name, "side": hero.side}


def xy(place: tuple[float, float]) -> Row:
    return {"x": place[0], "y": place[1]}


def sum_blows(blows: Iterable[tuple[Row, Blow]]) -> list[Row]:
    """A row with `amount` and `hits` for each description that blows share."""
    rows: dict[tuple[object, ...], Row] = {}
    for about, blow in blows:
        row = rows.setdefault(tuple(about.values()), {**about, "amount": 0, "hits": 0})
        row["amount"] += blow.amount
        row["hits"] += 1
    return list(rows.values())

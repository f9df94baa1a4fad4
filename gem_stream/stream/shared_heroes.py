"""Follows the heroes for only as long as two players may come to have the same one.

Names tell whose a combat entry is, unless a hero is shared. Only then is the game view needed,
and reading the heroes for it takes several times as long as reading the combat log.
"""

from collections import Counter

from msgspec.structs import replace

from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.events.facts import SLOTS, Facts, Player
from gem_stream.events.lacks import Miss
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection
from gem_stream.game.keeper import GameKeeper
from gem_stream.game.lookups import PLAYERS
from gem_stream.game.view import cannot_tell

WHO_DID_IT = Selection(looks_up=PLAYERS)


def sharing_players(facts: Facts) -> list[Player]:
    counts = Counter(player.hero for player in facts.players if player.hero)
    return [player for player in facts.players if player.hero and counts[player.hero] > 1]


class SharedHeroes:
    """Gives batches a game view, until the match is on with ten different heroes."""

    def __init__(self, schema: Schema, demand: Demand, warnings: list[str | Miss]) -> None:
        self._demand, self._keeper = demand, GameKeeper(schema)
        self._keeper.serve([WHO_DID_IT])
        self._scope = self._keeper.scope(WHO_DID_IT, warnings)

    def attach(self, batch: Batch, selected: Batch) -> Batch:
        """`selected` is `batch` narrowed. Give it each batch of the stream."""
        facts, demand = batch.facts, self._demand
        if WHO_DID_IT not in demand.selections:
            return self._without_sharers(selected)
        self._keeper.apply(batch)
        heroes = {player.hero for player in facts.players if player.hero}
        if facts.horn_s is not None and len(heroes) == SLOTS:
            demand.selections = tuple(each for each in demand.selections if each != WHO_DID_IT)
        return self._keeper.attach(selected, self._scope)

    def _without_sharers(self, batch: Batch) -> Batch:
        """Where a hero comes to be shared after all, as by a cheat, its entries get no slot."""
        if not (sharing := sharing_players(batch.facts)):
            return batch
        alike = [player for player in sharing if player.hero == sharing[0].hero]
        self._scope.warn(cannot_tell("some combat entries", alike))  # type: ignore[arg-type]
        others = tuple(player for player in batch.facts.players if player not in sharing)
        return replace(batch, facts=replace(batch.facts, players=others))

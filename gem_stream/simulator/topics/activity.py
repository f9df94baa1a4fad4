"""The players' orders and pings. A light match has a tenth of a real one's orders."""

from collections import Counter
from typing import Any

from gem_stream.game_map import CENTRE
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.script import Order
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import SPAWN, at
from gem_stream.simulator.topic import Topic, Truth, player

_MOVE, _ATTACK, _STOP = 1, 4, 21
_ORDERS_A_MINUTE, _PINGS_A_MINUTE = (15, 35), (0, 3)
_HEAVY_ORDERS_A_MINUTE = (233, 237)


class Activity(Topic):
    def plan(self) -> None:
        script = self.script
        self.pings: list[tuple[int, Hero]] = []
        a_minute = _HEAVY_ORDERS_A_MINUTE if script.is_heavy else _ORDERS_A_MINUTE
        for hero in script.heroes:
            for step in self._steps(a_minute):
                kind = self.rng.choices([_MOVE, _ATTACK, _STOP], weights=[7, 2, 1])[0]
                script.orders.append(Order(step, hero, kind))
            self.pings += [(step, hero) for step in self._steps(_PINGS_A_MINUTE)]

    def _steps(self, a_minute: tuple[int, int]) -> list[int]:
        """Random steps at that rate, but none on a minute, where rounding would decide."""
        steps = range(SPAWN + 1, self.script.end)
        count = round(self.rng.uniform(*a_minute) * len(steps) / at(60))
        return [step for step in self.rng.sample(steps, count) if step % at(60)]

    def write(self, stage: Stage) -> None:
        for order in self.script.orders:
            stage.early(order.step, _write_order, stage, order)
        for step, hero in self.pings:
            x, y = (round(axis - CENTRE) for axis in hero.position(step))
            ping = {"player_id": stage.player_id(hero), "location_ping": {"x": x, "y": y}}
            stage.at(step, stage.writer.message, "LocationPing", **ping)

    def add_truth(self, truth: Truth) -> None:
        orders = Counter((hero, step // at(60)) for step, hero, _ in self.script.orders)
        pings = Counter((hero, step // at(60)) for step, hero in self.pings)
        truth["tables"]["activity"] = [
            {**player(hero), "minute": minute}
            | {"orders": orders[hero, minute], "pings": pings[hero, minute]}
            for minute in range(SPAWN // at(60), self.script.minutes + 1)
            for hero in self.script.heroes
        ]
        kinds = Counter((hero, kind) for _, hero, kind in self.script.orders)
        truth["tables"]["order_types"] = [
            {**player(hero), "order_type": kind, "orders": count}
            for (hero, kind), count in kinds.items()
        ]


def _write_order(stage: Stage, order: Order) -> None:
    details: dict[str, Any] = {}
    if stage.script.is_heavy:
        x, y = (axis - CENTRE for axis in order.hero.position(order.step))
        details = {"position": {"x": x, "y": y, "z": 128}, "sequence_number": order.step - SPAWN}
    stage.writer.message(
        "SpectatorPlayerUnitOrders",
        entindex=stage.controllers[order.hero.slot].index,
        order_type=order.kind,
        units=[stage.entity(order.hero).index],
        **details,
    )

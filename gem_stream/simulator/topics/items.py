"""What each hero starts with, buys and finds, and where it keeps each item.

Purchases wait in the stash, one is refunded, and each hero finds a neutral item.
"""

from itertools import accumulate
from typing import ClassVar

from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import NAMED
from gem_stream.simulator.hero import Hero, Role
from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import STARTING_GOLD, Blow, Holding, Purchase, Use
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import SPAWN, at, time_s
from gem_stream.simulator.topic import Topic, Truth, player
from gem_stream.simulator.topics.economy import gold_change
from gem_stream.simulator.topics.fights import pay_for_buybacks
from gem_stream.simulator.topics.teleports import SCROLL
from gem_stream.wire.ids import NULL_HANDLE

# The game's id of each, and about its price. Every item is bought whole.
_CATALOGUE = {
    "aegis": (117, 0), "arcane_boots": (180, 1300), "assault": (112, 5125),
    "black_king_bar": (116, 4050), "blink": (1, 2250), "bottle": (41, 675), "bracer": (73, 505),
    "branches": (16, 50), "butterfly": (139, 4975), "desolator": (168, 3500), "flask": (39, 100),
    "force_staff": (102, 2200), "glimmer_cape": (254, 2150), "heart": (114, 5100),
    "magic_wand": (36, 450), "manta": (147, 4600), "occult_bracelet": (947, 0),
    "phase_boots": (50, 1500), "power_treads": (63, 1400), "sheepstick": (96, 5550),
    "smoke_of_deceit": (188, 50), "tango": (44, 90), "tpscroll": (46, 100),
    "trusty_shovel": (356, 0), "ultimate_scepter": (108, 4200), "ward_observer": (42, 0),
    "ward_sentry": (43, 50), "wraith_band": (75, 505),
}  # fmt: skip
ITEM_IDS = {f"item_{name}": item_id for name, (item_id, _) in _CATALOGUE.items()}
_PRICES = {f"item_{name}": price for name, (_, price) in _CATALOGUE.items()}
# The builds are short, to leave room for what a hero holds only for a while.
_BUILDS = {
    Role.CARRY: "wraith_band power_treads manta black_king_bar butterfly heart",
    Role.MID: "bottle power_treads blink desolator black_king_bar sheepstick",
    Role.OFFLANER: "bracer phase_boots blink black_king_bar assault heart",
    Role.SOFT_SUPPORT: "magic_wand arcane_boots blink force_staff ultimate_scepter",
    Role.HARD_SUPPORT: "magic_wand arcane_boots glimmer_cape force_staff ultimate_scepter",
}
# The indexes of a hero's `m_hItems`, by place.
CELLS = {
    "inventory": range(6), "backpack": range(6, 9), "stash": range(9, 15), "scroll": range(15, 16),
    "neutral": range(16, 17),
}  # fmt: skip
_PLACE_OF = {index: place for place, indexes in CELLS.items() for index in indexes}
_ITEM, _AEGIS_CLASS = "CDOTA_Item", "CDOTA_Item_Aegis"
_ITEM_FIELDS = [
    *NAMED,
    Field("m_iTeamNum", "uint8"),
    Field("m_flPurchaseTime", "GameTime_t", bits=32),
    Field("m_iCurrentCharges"),
    Field("m_iPlayerOwnerID", "PlayerID_t"),
]
_DELIVERY_STEPS = at(20)
_REGRETTED, _REFUND_STEPS = "item_branches", at(3)
_SALE = 6  # the reason for gold that a sale has in the combat log
_CHARGES = {"item_tango": 3, "item_flask": 1, SCROLL: 1}


class Items(Topic):
    fields: ClassVar = {_ITEM: _ITEM_FIELDS, _AEGIS_CLASS: _ITEM_FIELDS}

    def plan(self) -> None:
        script = self.script
        self.starting: list[Purchase] = []
        self.items: list[list[Holding]] = []  # each item's stays, one place after another
        self._held: list[list[Holding]] = [[] for _ in script.heroes]
        # One purchase is sold back at once for its whole price, and so is in no ledger.
        self.refunded = Purchase(at(-20), script.heroes[0], _REGRETTED)
        step, hero, item = self.refunded
        script.purchases.append(self.refunded)
        script.holdings.append(Holding(hero, item, step, step + _REFUND_STEPS))
        # Short-lived items fill the inventory from its end, and leave the rest to those that stay.
        for holding in script.holdings:
            self.items.append([self._put(holding, CELLS["inventory"][::-1])])
        for hero in script.heroes:
            self._start(hero)
            pay_for_buybacks(script, hero)
            self._shop(hero)
        script.purchases.sort(key=lambda purchase: purchase.step)
        script.holdings = [stay for stays in self.items for stay in stays]

    def _put(self, holding: Holding, indexes: range) -> Holding:
        """Give a holding the first of the indexes that is free for as long as it lasts."""
        held, never = self._held[holding.hero.slot], self.script.end + 1
        last = never if holding.last is None else holding.last
        taken = {h.cell for h in held if h.first <= last and holding.first <= (h.last or never)}
        held.append(holding._replace(cell=next(each for each in indexes if each not in taken)))
        return held[-1]

    def _keep(self, hero: Hero, item: str, first: int, last: int | None, place: str) -> Holding:
        """Put an item in a place. What the inventory has no room for goes into the backpack."""
        indexes = range(CELLS["backpack"].stop) if place == "inventory" else CELLS[place]
        return self._put(Holding(hero, item, first, last), indexes)

    def _start(self, hero: Hero) -> None:
        """Give the starting items, whose purchase no log tells of, and later a neutral item."""
        rng, script = self.rng, self.script
        for item, heals in (("item_tango", 115), ("item_flask", 390), ("item_branches", 0)):
            used = next(filter(hero.is_alive, range(at(rng.uniform(20, 100)), at(999), at(9))))
            gone = used if heals and used < script.end else None
            self.items.append([self._keep(hero, item, SPAWN, gone, "inventory")])
            self.starting.append(Purchase(SPAWN, hero, item))
            price = _PRICES[item]
            if heals:
                script.book(SPAWN, hero, gold_spent_on_consumables=price, net_worth=-price)
            else:
                script.book(SPAWN, hero, gold_spent_on_items=price)
            if gone:
                script.uses.append(Use(gone, hero, item))
                heal = Blow(gone, hero, hero.name, hero.team, heals, item, hero, heals=True)
                script.blows.append(heal)
        self.items.append([self._keep(hero, SCROLL, SPAWN, None, "scroll")])
        if (found := at(rng.uniform(430, 600))) < script.end:
            item = rng.choice(["item_occult_bracelet", "item_trusty_shovel"])
            self.items.append([self._keep(hero, item, found, None, "neutral")])

    def _shop(self, hero: Hero) -> None:
        """Each item is bought as soon as that leaves enough for all that the hero pays later."""
        script, entries = self.script, self.script.entries[hero.slot]
        entries.sort(key=lambda entry: entry.step)
        gold = list(accumulate(map(gold_change, entries), initial=STARTING_GOLD))[1:]
        spare = list(accumulate(reversed(gold), min))[::-1]
        wanted, spent = [f"item_{name}" for name in _BUILDS[hero.role].split()], 0
        for (step, _), gold_to_spare in zip(entries.copy(), spare, strict=True):
            if wanted and step > 0 and gold_to_spare >= spent + _PRICES[wanted[0]]:
                item = wanted.pop(0)
                spent += _PRICES[item]
                script.book(step, hero, gold_spent_on_items=_PRICES[item])
                script.purchases.append(Purchase(step, hero, item))
                self._deliver(hero, item, step)
        entries.sort(key=lambda entry: entry.step)

    def _deliver(self, hero: Hero, item: str, bought: int) -> None:
        """Put a bought item in the stash, and in the inventory when the courier has brought it."""
        arrival = bought + _DELIVERY_STEPS
        stays = [self._keep(hero, item, bought, arrival, "stash")]
        if arrival <= self.script.end:
            stays.append(self._keep(hero, item, arrival, None, "inventory"))
        self.items.append(stays)

    def write(self, stage: Stage) -> None:
        for hero in self.script.heroes:
            for index in _PLACE_OF:
                stage.at(SPAWN, _set_place, stage, hero, index, None)
        for stays in self.items:
            stage.at(stays[0].first, _appear, stage, stays)
        for step, hero, item in self.script.purchases:
            stage.log(step, "PURCHASE", target=hero.name, value=item)
        step, hero, item = self.refunded
        gold = {"value": _PRICES[item], "gold_reason": _SALE}
        stage.log(step + _REFUND_STEPS, "GOLD", target=hero.name, **gold)

    def add_truth(self, truth: Truth) -> None:
        script = self.script
        truth["tables"]["purchases"] = [
            {"time_s": time_s(step), **player(hero), "item": item, "is_starting": step == SPAWN}
            | {"is_refunded": (step, hero, item) == self.refunded}
            for step, hero, item in self.starting + script.purchases
        ]
        sale = {"reason": "item_sale", "amount": _PRICES[_REGRETTED], "reason_id": _SALE}
        truth["tables"]["gold_reasons"].append(player(self.refunded.hero) | sale)
        truth["tables"]["inventory"] = [
            {**player(hero), "item": item, "place": _PLACE_OF[index]}
            | {"start_s": time_s(first), "end_s": script.time_within(last)}
            for hero, item, first, last, index in script.holdings
        ]


def _appear(stage: Stage, stays: list[Holding]) -> None:
    hero, item = stays[0].hero, stays[0].item
    # The Aegis had no class of its own in January 2024.
    has_own_class = item == "item_aegis" and _AEGIS_CLASS in stage.writer.class_ids
    entity = stage.create(
        _AEGIS_CLASS if has_own_class else _ITEM,
        item,
        hero.team,
        m_iPlayerOwnerID=stage.player_id(hero),
        m_flPurchaseTime=stage.writer.raw_s,
        m_iCurrentCharges=_CHARGES.get(item, 0),
    )
    for _, _, first, last, index in stays:
        stage.at(first, _set_place, stage, hero, index, entity)
        if last is not None:
            stage.at(last, _set_place, stage, hero, index, None)
    if stays[-1].last is not None:
        stage.at(stays[-1].last, stage.remove, entity)


def _set_place(stage: Stage, hero: Hero, index: int, item: WrittenEntity | None) -> None:
    stage.set_element(stage.entity(hero), ["m_hItems"], index, item.handle if item else NULL_HANDLE)

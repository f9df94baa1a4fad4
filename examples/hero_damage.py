"""Damage between heroes, from the combat log, in plain Python.

gem-stream analyze match.dem --reducer examples/hero_damage.py:HeroDamage
"""

from collections import Counter

import gem_stream as gs


class HeroDamage(gs.Reducer):
    selection = gs.Selection(combat="DAMAGE")

    def start(self):
        return Counter()

    def on_combat(self, damage, hit):
        attacker = hit.damage_source or hit.attacker or ""  # a summon's blows are its owner's
        is_real_hero = hit.is_target_hero and not hit.is_target_illusion
        if is_real_hero and attacker.startswith("npc_dota_hero_") and attacker != hit.target:
            damage[attacker, hit.target] += hit.value or 0

    def result(self, damage, match):
        rows = [(*heroes, total) for heroes, total in damage.most_common()]
        return gs.Table({"attacker": str, "target": str, "damage": int}, rows)

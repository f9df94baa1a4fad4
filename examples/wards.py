"""Each ward that is placed: when, where, and whose it is."""

import gem_stream as gs


class Wards(gs.Reducer):
    selection = gs.Selection("CDOTA_NPC_Observer_Ward*", fields=(), looks_up=gs.OWNERS)
    columns = {"time_s": gs.GameTime, "kind": str, "hero": str, "x": float, "y": float}

    def on_create(self, rows, ward, game):
        if ward.is_spawn:  # and not one that a keyframe lists again
            kind = "sentry" if ward.class_name.endswith("TrueSight") else "observer"
            hero = ward.owner and ward.owner.hero
            rows.add(time_s=game, kind=kind, hero=hero, x=ward.x, y=ward.y)

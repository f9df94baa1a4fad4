"""The built-in reducers, their results, and the rules that they apply.

    from gem_stream.reducers import Kills, WinChance
    kills, chance = gs.fold("match.dem", Kills(), WinChance())  # or "kills", "win_chance"

A reducer's name is its class's, in snake case. `gem-stream tables NAME` explains its tables, with
each column and the rules behind it. Its result is a `gs.TableResult`. Those of Draft, Lanes,
Laning, Ledger, Positions, States and OpenDota have more members, which `DraftResult` and the like
describe. Verify's is a `gs.Table`.

Some rules are also plain functions: area_at, classify_lane, opendota_lane, lane_for_cell,
lane_efficiency_pct and summarize_gaps.
"""

import lazy_loader

# The one list of them: each one's name, its place, and the sets that it is in. Those are `-r all`,
# the default, the demo's (few, so that a first run compiles little) and the viewer's. A name that
# starts with an underscore is not offered to users.
REDUCERS: dict[str, tuple[str, list[str]]] = {
    "_timeline": ("timeline.reducer:Timeline", ["watch"]),
    "_score": ("timeline.score:Score", ["watch"]),
    "_buildings": ("buildings.reducer:Buildings", ["watch"]),
    "scoreboard": ("scoreboard.reducer:Scoreboard", ["default", "all", "demo"]),
    "draft": ("draft.reducer:Draft", ["default", "all", "watch"]),
    "objectives": ("objectives.reducer:Objectives", ["all", "demo", "watch"]),
    "items": ("items.reducer:Items", ["all"]),
    "abilities": ("abilities.reducer:Abilities", ["all"]),
    "wards": ("wards.reducer:Wards", ["all", "watch"]),
    "kills": ("kills.reducer:Kills", ["all", "demo", "watch"]),
    "fights": ("fights.reducer:Fights", ["all", "demo", "watch"]),
    "lanes": ("lanes.reducer:Lanes", ["default", "all"]),
    "ledger": ("ledger.reducer:Ledger", ["default", "all", "demo"]),
    "laning": ("laning.reducer:Laning", ["default", "all"]),
    "roles": ("roles.reducer:Roles", ["all"]),
    "camps": ("camps.reducer:Camps", ["all"]),
    "runes": ("runes.reducer:Runes", ["all"]),
    "smokes": ("smokes.reducer:Smokes", ["all"]),
    "damage": ("damage.reducer:Damage", ["all"]),
    "income": ("income.reducer:Income", ["all"]),
    "activity": ("activity.reducer:Activity", ["all"]),
    "chat": ("chat.reducer:Chat", ["all", "watch"]),
    "farm": ("farm.reducer:Farm", ["all"]),
    "landmarks": ("landmarks.reducer:Landmarks", ["all", "demo", "watch"]),
    "recaps": ("recaps.reducer:Recaps", ["all"]),
    "disables": ("disables.reducer:Disables", ["all"]),
    "win_chance": ("win_chance.reducer:WinChance", ["all", "watch"]),
    "cooldowns": ("cooldowns.reducer:Cooldowns", []),
    "states": ("states.reducer:States", ["watch"]),
    "positions": ("positions.reducer:Positions", []),
    "inventory": ("inventory.reducer:Inventory", ["watch"]),
    "vision": ("vision.reducer:Vision", []),
    "opendota": ("opendota.reducer:OpenDota", []),
    "verify": ("verify.reducer:Verify", []),
}

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

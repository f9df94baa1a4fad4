"""The tables of fights and of teamfights."""

import gem_stream as gs

from .actions import COMBAT
from .by_place import FIGURES

_LOG = gs.Selection(combat=COMBAT)

_FIGHTS = gs.Rows(
    {
        "fight": gs.RowNumber,
        "start_s": gs.GameTime,
        "end_s": gs.GameTime,
        "x": float,
        "y": float,
        **{f"{side}_{n}": int for n in ("kills", "gold", "xp") for side in ("radiant", "dire")},
        "first_death_s": gs.GameTime,
        "last_death_s": gs.GameTime,
    },
    needs=_LOG,
    about="""A row for each fight, which is one or more deaths close in time and place.

    start_s: 15 s before its first death.
    end_s: 15 s after its last death, or the match's end. Until then it is null, and the figures
        may still grow.
    x, y: its centre, which is the mean of the places where heroes died.
    radiant_kills, dire_kills: the other side's deaths, whoever struck last.
    radiant_gold, dire_gold, radiant_xp, dire_xp: the sums of that side's rows in fight_players.
    first_death_s, last_death_s: when its first and its last hero died.

    A death joins the nearest fight that had one in the last 15 s and whose centre is within 3,000
    units. Otherwise it starts a new fight, so several can run at once. Where a place is unknown,
    time alone decides.

    The rule is gem-dota's, but in game time, so that a pause does not end a fight. Places are those
    of the packet itself, and not of a sample each second, as a hero can blink within one. So
    centres, and who is near, differ a little from its own.
    """,
)

_FIGHT_PLAYERS = gs.Rows(
    {"fight": int, "slot": gs.Slot, **dict.fromkeys(FIGURES, int)},
    ("fight", "slot"),
    needs=_LOG,
    about="""A row for each fight and player.

    fight: its number in fights.
    kills, deaths: of this fight's deaths. A deny is no kill.
    buybacks: 1 if the player died in it and bought back before its end, logged or not.
    damage: to the enemy's real heroes, with that of summons and illusions. Lone Druid's bear is no
        such hero.
    damage_taken: from any source.
    healing: of other players' real heroes.
    gold, xp: what the combat log gave the player. Gold lost by dying is taken off, and a buyback's
        cost is not.

    An amount counts if it falls between the fight's start and end, while the player's hero is
    within 3,000 units of the centre. Fights that overlap can both count it, but the gold and XP
    that come within 0.1 s of a death count only in the fight that has the death.

    gem-dota differs in three ways:
    - Its damage is only that of a hero's own blows, also on itself. But summons and illusions are a
      hero's part in a fight.
    - Its XP is the whole rise, wherever the hero is. But farm elsewhere is no gain of the fight's.
    - It counts anyone's buyback, in the first fight that is running. But several can run at once.
    """,
)

_TEAMFIGHTS = gs.Rows(
    dict.fromkeys(("start_s", "end_s", "last_death_s", "deaths"), int),
    "start_s",
    needs=_LOG,
    about="""A row for each teamfight by OpenDota's rule, in its whole seconds.

    start_s: 15 s before the first death.
    end_s: 15 s after the last death, and not before the horn.
    last_death_s: the second of the last death.
    deaths: how many heroes died.

    Deaths anywhere on the map belong together while they are under 15 s apart, and suicides are
    left out. Three or more make a teamfight. One that is still open when the match ends is dropped.
    OpenDota counts each death of a Meepo clone, and we count the deaths that the scoreboard does.
    """,
)

_TEAMFIGHT_PLAYERS = gs.Rows(
    {
        "start_s": int,
        "slot": gs.Slot,
        **dict.fromkeys(("buybacks", "damage", "healing", "gold", "xp", "xp_start", "xp_end"), int),
    },
    ("start_s", "slot"),
    needs=_LOG,
    about="""A row for each teamfight and player. It counts from the start to the end, both
    included, anywhere on the map.

    start_s: the teamfight's.
    buybacks: those in the combat log, which misses some.
    damage, healing: to any real hero, oneself and Lone Druid's bear included.
    gold, xp: what the combat log gave the player.
    xp_start, xp_end: earned XP at those two seconds. Null before the horn, and in a gap.
    """,
)

TABLES = {
    "fights": _FIGHTS,
    "fight_players": _FIGHT_PLAYERS,
    "teamfights": _TEAMFIGHTS,
    "teamfight_players": _TEAMFIGHT_PLAYERS,
}

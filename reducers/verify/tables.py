"""The table `verify`, with what each check holds against what."""

import gem_stream as gs

from .evidence import Check

_ABOUT = """A row for each check of two records of one fact.

name: the check's, as listed below.
status: agrees, differs, unexpected or unchecked.
detail: what was compared, what differs, or which record the source lacks. It has no player's name,
    id or chat.

A check differs if the game is known to keep its two records equal: the replay is damaged, or we
misread it. It is unexpected if we only guess that the game does, and the detail states the guess.
Please report either. It is unchecked if the source lacks one of the two.

These check the decoding:
readable: every class and the modifiers, against the lengths that the replay states. A cut or a gap
    differs too.
field_types: the fields that built-in reducers read, against the types that we know. A guessed type
    that no table rests on is allowed.
clock: our clock, against the time that each combat entry states, within 1 s.

These hold what the entities show against Valve's post-game summary:
result: the winner, the duration within 1.5 s, and the score, which is a guess.
scoreboard: each player's hero and figures. Net worth, rates, damage and healing are a guess, and
    may be 1% off. From level 25 Valve's xp_per_min may be lower, as in real matches.
items: the six items of each inventory, in any order.

These hold our tables against that summary's histories, and are all guesses:
skill_builds: the order of each player's points, but not within a packet. The attribute bonus is
    left out, as it also rises by itself.
purchases: each one from the horn on, within 1.5 s. A refunded one need not be listed.
level_times: when each player reached each level, within 1.5 s.
wards_placed: observers by player, and sentries in all.
camps_stacked: each player's stacks.

These hold them against the closing summary at the file's end:
draft: the picks and bans, their sides and their order.
winner: the side that won.

These hold them against the game's counters and rules:
deaths, kills: each player's rows in kills, against the scoreboard. The game may credit a hero where
    a creep or a tower struck last. If clones died, these are guesses.
buybacks: that each has a cost, and the sum of the costs, against the gold spent on them.
buyback_cost: our formula for each cost, against the rise of that counter, within 3%. A guess.
wards: observers by player, and sentries only in all, as the game counts some for another player.
ward_lives: that an expired ward stood its full time, within 0.25 s, and no other stood longer. That
    is 360 s for an observer and 420 s for a sentry, or the half minutes that most lasted if three
    or more of the kind expired. A guess.
stacks: each player's stacks, against the counter. That four in five have a camp is a guess, as a
    summon's stack has no hero near it.
gold: the sum of each player's sources of gold, against earned gold. A source that is newer than
    gem-stream may count or not, but alike for all players. A guess.

With OpenDota's document, these follow:
- opendota says how many of its keys agree with ours. It is unchecked if the source stops before the
  match's end.
- opendota.KEY and opendota.players.KEY name a key that differs. It is unchecked, with the reason,
  where the match has a cause of a known difference: an older parser, a coach, clones, Lone Druid,
  two players of one hero, or no post-game summary. `gem-stream tables opendota` lists those.
- opendota.absent lists the keys of theirs that we lack.
- opendota.unparsed says that OpenDota had not parsed the match, so only Valve's figures count.

An item or an ability that is newer than the catalog fails no check. It is compared as far as that
needs no id.
"""

TABLES = {"verify": gs.Rows(Check.__annotations__, "name", needs=(), about=_ABOUT)}

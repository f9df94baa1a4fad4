"""The table `opendota`, with all that a user must know of the document's keys."""

import gem_stream as gs

_ABOUT = """A row for the match, and no other.

document: the JSON, as text.

The document keeps OpenDota's rules, also where our tables have others:
- Logs and sums go on after the Ancient falls, so wards expire there. Samples stop.
- A death that lasts to the end has no time_dead.
- A refunded purchase counts as any other, and starting items come from eight places, not nine.
- A buyback with no combat entry is left out.
- Lone Druid's bear is a hero in kills_log, damage_targets, hero_hits, damage_inflictor and
  ability_targets, and is in killed.

A key that cannot be known is absent, never null or 0. These are always absent:
- benchmarks, rank_tier, personaname, name, last_login, is_subscriber, is_contributor, a player's
  cosmetics, league, radiant_team, dire_team, the captains, od_data, metadata and replay_url come
  from OpenDota's database.
- patch and region are looked up in tables that change, so a copy would go wrong unnoticed.
- tower_damage_t, assists_log, a death's gold_fed and first blood's victim_player_slot are newer
  than the parser that we follow.
- performance_others is an estimate of Alchemist's bonus gold, which no data of ours could check.
- additional_units needs the order of the bear's items in the summary, which is not known.
- repicked is no longer in the game.

Other keys depend on the source. A warning names the cause, unless it is only that the match is not
over.

What our document then lacks:
- Without Valve's post-game summary, it lacks start_time, cluster, replay_salt, match_seq_num,
  lobby_type, human_players, pre_game_duration, engine, flags, the series, the teams' logos and
  *_team_complete, and a player's leaver_status, party_* and buffs. It also lacks picks_bans unless
  the choices came one by one, a tower_status with one tier 4 tower down, and the ids of items and
  abilities that are newer than the catalog.
- Before the match's end it lacks those, and duration, radiant_win and what is derived from them.
- Before the horn it lacks series by the minute, and each log that has a row.
- With a gap, or a start after the horn, it lacks all logs and sums of events. The scoreboard stays.
- If it starts when the heroes already have items, it lacks purchases, and skill builds unless the
  summary has them. Other logs count from its start.
- Without a combat log, it lacks kills, damage, purchases, casts, gold and XP reasons, teamfights,
  objectives, first_blood_time, and the status of towers and barracks.
- If packets are over 2 s apart, it lacks series by the minute, lanes, life states, wards, neutral
  items and pauses.
- If a class cannot be read, or a log did not record it, it lacks the keys that rest on that.

As at OpenDota, some keys are absent where they would be 0, such as pings, kills_per_min and
purchase_gem. The buffs are absent if the summary lists none for anybody.

OpenDota's own document is known to differ from ours in these ways:
- It has spectators' lines in chat, with a slot of 10 or more. We leave them out.
- Where a coach has a row among the players, it gives chat, runes and wards to a neighbour. We find
  the player.
- It counts each death of a clone, such as Meepo's. We count the deaths that the scoreboard does.
- It also counts Lone Druid's bear in hero_damage_t, hero_healing_t and max_hero_hit, and its deaths
  in teamfights. Those keys come from our tables of players' heroes.
- It counts twice what a bot buys as it arrives. We count it once.
- Of two players with one hero, it credits one with all. We tell them apart, or warn.
- It stops at a match's 10,000th ping, hides an anonymous player's account_id, and rounds the teams'
  logos as JavaScript does. We do none of these.
- In deaths_log, its time_dead counts samples and its gold_lost is from the combat log. Ours are
  from the respawn and the game's counter, so the first may differ by a second.
- Without a post-game summary, we work out duration, first_blood_time, the rates and gold_spent from
  the entities. Valve's times can be a second less, and its xp_per_min lower from level 25.
- Before patch 7.23 it doubles dust in purchase. We count purchases.

We follow today's parser, so OpenDota's older documents differ further:
- Before August 2026 it counted some reincarnations as kills, dropped a kill by the victim's own
  illusion, and marked no smoke.
- In 2025 it filled draft_timings, gave a rune's and first blood's key as a number, and had null for
  some unknown fields.
- Version 21 also rounded kda down, and left the ice golems' camp out of ancient_kills.

No full modern replay was at hand, so the document rests on this evidence:
- OpenDota's own parser gives the same keys for a replay that is simulated from a real combat log,
  once the service's three changes are made. It fills match_id, makes pings a number, and drops
  ward_dispenser from purchase_log.
- In 22 real results, the keys that the service derives from others are equal, such as kda,
  lane_role and purchase_time, but for version 21's two. Each key has the type and shape that it
  has in real results of August 2025 and June 2026, but for the older forms.
- position_est, the word counts, deaths_log and networth_t rest only on OpenDota's source code or
  its description.

`gem-stream verify --against` compares the two documents of a match of yours.
"""

TABLES = {"opendota": gs.Rows({"document": str}, needs=(), about=_ABOUT)}

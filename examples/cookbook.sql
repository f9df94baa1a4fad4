-- Questions about matches, each with a query that answers it. Give one to `gem-stream sql`:
--
--     gem-stream sql "SELECT ..." replays
--
-- `gem-stream tables` describes every table and column. The tests run each query on simulated
-- matches and hold its answer against their truth, so the names of teams are the simulation's.

-- What does a team ban in the first phase?
SELECT hero, count(*) AS bans
FROM draft JOIN matches USING (match_key)
WHERE NOT is_pick AND phase = 1 AND if(side = 'radiant', radiant_team, dire_team) = 'Tin Herons'
GROUP BY hero ORDER BY bans DESC, hero;

-- What is each player worth at 10:00?
SELECT account_id, count(*) AS matches, avg(net_worth) AS net_worth
FROM ledger JOIN players USING (match_key, slot)
WHERE minute = 10
GROUP BY account_id ORDER BY net_worth DESC;

-- Does an early Blink Dagger win?
-- One that was sold back at once for its full price does not count.
WITH blinks AS (
    SELECT match_key, slot, min(time_s) AS bought_s
    FROM purchases
    WHERE item = 'item_blink' AND is_refunded IS NOT TRUE
    GROUP BY ALL
)
SELECT floor(bought_s / 120)::INT * 2 AS from_minute, count(*) AS players, count_if(team = winner) AS wins
FROM blinks JOIN players USING (match_key, slot) JOIN matches USING (match_key)
GROUP BY ALL ORDER BY from_minute;

-- What is a carry's share of jungle farm?
-- Here the carry is the player who earned most from creeps for a side. `of_own_farm` is the
-- jungle's part in that gold, and `of_sides_jungle` is the carry's part in all that the side took
-- from the jungle.
WITH gold AS (
    SELECT match_key, match_id, side, hero, sum(gold) AS farm, sum(if(kind = 'neutral', gold, 0)) AS jungle
    FROM farm GROUP BY match_key, match_id, side, slot, hero
)
SELECT match_id, side, hero, jungle / farm AS of_own_farm,
    jungle / nullif(sum(jungle) OVER (PARTITION BY match_key, side), 0) AS of_sides_jungle
FROM gold
QUALIFY rank() OVER (PARTITION BY match_key, side ORDER BY farm DESC) = 1
ORDER BY match_id, side;

-- Where does a support ward?
-- The squares are 1,000 units wide. To follow a person and not a hero, join `players` and ask for
-- an `account_id`.
SELECT side, round(x, -3) AS near_x, round(y, -3) AS near_y, count(*) AS wards, count_if(fate = 'killed') AS killed
FROM wards
WHERE kind = 'observer' AND hero = 'npc_dota_hero_shadow_demon'
GROUP BY ALL ORDER BY wards DESC;

-- Who dies within a minute of the enemy's smoke?
SELECT s.match_id, s.side AS smoked, k.victim, round(k.time_s - s.time_s) AS after_s
FROM smokes s JOIN kills k USING (match_key)
WHERE k.time_s BETWEEN s.time_s AND s.time_s + 60 AND k.victim_side != s.side
ORDER BY s.match_id, k.time_s;

-- How often does first blood win?
SELECT count(*) AS matches, count_if(victim_side != if(winner = 2, 'radiant', 'dire')) AS wins
FROM kills JOIN matches USING (match_key)
WHERE is_first_blood;

-- Who takes the first Roshan, and when?
SELECT match_id, arg_min(side, time_s) AS side, round(min(time_s) / 60, 1) AS minute
FROM objectives
WHERE kind = 'roshan'
GROUP BY match_id, match_key ORDER BY match_id;

-- Which hero takes the most bounty runes?
SELECT hero, count(*) AS bounties
FROM runes
WHERE rune = 'bounty' AND fate != 'denied'
GROUP BY hero ORDER BY bounties DESC, hero;

-- Which spells and items hurt heroes most?
SELECT inflictor, sum(value) AS damage, count(*) AS hits
FROM combat
WHERE type = 'DAMAGE' AND source_slot IS NOT NULL AND target_slot IS NOT NULL AND inflictor IS NOT NULL
GROUP BY inflictor ORDER BY damage DESC;

-- Who died with the ultimate ready?
-- An ultimate is ready if it is learnt and not cooling down. One that the hero never cast in the
-- match is not known, and is left out.
SELECT match_id, victim, round(time_s) AS second
FROM kills k
WHERE EXISTS (
    FROM ability_build b JOIN cooldowns c USING (match_key, slot)
    WHERE match_key = k.match_key AND slot = k.victim_slot
      AND c.is_ultimate AND b.ability = c.name AND b.time_s < k.time_s
) AND NOT EXISTS (
    FROM cooldowns c
    WHERE c.match_key = k.match_key AND c.slot = k.victim_slot AND c.is_ultimate
      AND c.start_s <= k.time_s AND k.time_s < coalesce(c.end_s, 'infinity')
)
ORDER BY match_id, time_s;

-- Who died without buyback?
-- A second's state is read up to a second early, so this takes the first that is surely after the
-- death, with the gold that it cost gone.
SELECT k.match_id, victim, round(k.time_s) AS second, gold, buyback_cost
FROM kills k
JOIN player_states s ON s.match_key = k.match_key AND s.slot = k.victim_slot AND s.time_s = ceil(k.time_s) + 1
WHERE NOT s.is_alive AND NOT s.can_buy_back
ORDER BY k.match_id, k.time_s;

-- What was said before the horn?
-- The table `chat` has this too, with the players' slots. Any other message is read in the same
-- way.
SELECT match_id, round(time_s) AS second, fields->>'message_text' AS said
FROM messages
WHERE type = 'ChatMessage' AND time_s < 0
ORDER BY match_id, time_s;

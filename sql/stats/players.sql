-- name: head_to_head
-- Partners are not each other's opponents. In a cooperative game each seat is a side, so every two are paired.
WITH placed AS (SELECT game, seat, side, player, win, final_place AS place FROM seats WHERE player IS NOT NULL)
SELECT game, own.seat, own.player, other.player AS opponent, 1 AS one,
       (own.place < other.place)::INTEGER AS ahead, (own.place = other.place)::INTEGER AS level,
       (own.place > other.place)::INTEGER AS behind, ahead + level / 2 AS points,
       own.win AS wins, other.win AS opponent_wins
FROM placed own JOIN placed other USING (game)
WHERE own.player <> other.player AND own.side <> other.side
  AND (getvariable('opponent') IS NULL OR list_contains(getvariable('opponent'), other.player));

-- name: history
SELECT cell, player, bot, id AS game_id, finished_at, player_count, seat, final_place AS place, score, win, left_how,
       exact_score, ended = 'bye' AS bye
FROM picked JOIN games USING (game) JOIN seats USING (game, seat)
WHERE player IS NOT NULL
ORDER BY finished_at DESC, game DESC, seat, cell
LIMIT getvariable('limit') OFFSET getvariable('offset');

-- name: leaderboard
-- The games in the order that they are rated in. projections/stats/ratings.py does the rating.
SELECT cell, app, cooperative, player, bot, final_place, win, player_count, side, deal
FROM (SELECT DISTINCT game, cell FROM picked) JOIN games USING (game) JOIN seats USING (game)
-- Results that have only a date all finish at one moment, so their rounds come next.
ORDER BY cell, app, finished_at, list_min([try_cast(tag[7:] AS INTEGER) FOR tag IN tags IF tag LIKE 'round-%']), game, seat;

-- name: luck_and_play
-- `games` holds only reviewed games between people. The luck of a game with a card drawn as `?` is not known.
SELECT game, seat, player, (unnamed_draws = 0)::INTEGER AS luck_known, r.luck[seat + 1] * luck_known AS luck,
       r.loss[seat + 1] AS loss, r.decisions[seat + 1] AS decisions, r.mistakes[seat + 1] AS mistakes,
       r.skill[seat + 1] AS skill, r.skill_decisions[seat + 1] AS skill_decisions
FROM games JOIN seats USING (game) JOIN reviews r USING (id)
WHERE player IS NOT NULL;

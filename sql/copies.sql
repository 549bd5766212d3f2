-- name: same_outcome
-- For each outcome, a finished game within a day of it in which the same people had the same scores and wins.
-- `results` says whether to look among results alone or among games with moves; null is both. `scores` may be null.
SELECT given.number, found.game::text
FROM ROWS FROM (
    json_to_recordset(%(outcomes)s::json) AS (game uuid, kind text, players text[], scores bigint[], winners integer[], at timestamptz)
) WITH ORDINALITY given (game, kind, players, scores, winners, at, number), LATERAL (
    SELECT ARRAY(
        SELECT (SELECT surviving_player(id) FROM players WHERE app = %(app)s::uuid AND external_id = each.id)
        FROM unnest(given.players) WITH ORDINALITY each (id, seat) ORDER BY seat
    ) AS people OFFSET 0
) seated, LATERAL (
    SELECT s.game FROM seats first JOIN summaries s USING (game)
    WHERE first.player = ANY (player_family(people[1])) AND s.game IS DISTINCT FROM given.game
      AND s.kind = given.kind AND s.status = 'finished' AND s.dealing = 'table'
      AND coalesce((s.ended = 'result_only') = %(results)s::boolean, true)
      AND s.dated_at BETWEEN given.at - interval '1 day' AND given.at + interval '1 day'
      AND cardinality(s.scores) = cardinality(people)
      -- Asked once, by an index, before any of the player's games is read.
      AND (%(results)s::boolean IS NOT TRUE OR EXISTS (
          SELECT FROM summaries r WHERE r.app = %(app)s::uuid AND r.ended = 'result_only'
            AND r.dated_at BETWEEN given.at - interval '1 day' AND given.at + interval '1 day'
      ))
      AND NOT EXISTS (
          SELECT FROM seats, array_position(people, surviving_player(seats.player)) place
          WHERE seats.game = s.game AND (
              seats.player IS NULL OR place IS NULL
              OR (seats.seat = ANY (s.winners)) <> (place - 1 = ANY (given.winners))
              OR (s.round_scores <> '[]' AND s.scores[seats.seat + 1] <> given.scores[place])
          )
      )
    ORDER BY s.created LIMIT 1
) found;

-- name: date
SELECT dated_at FROM summaries WHERE game = %(game)s::uuid;

-- name: same_deal
-- The other games that count, with this one's cards and round scores. `players` is null unless deals are shared.
SELECT other.game::text
FROM deals own JOIN summaries s USING (game)
JOIN deals copy ON copy.app = own.app AND copy.key = own.key AND copy.game <> own.game
JOIN summaries other ON other.game = copy.game
WHERE own.game = %(game)s::uuid AND other.kind = s.kind AND other.status = 'finished' AND other.round_scores = s.round_scores
  AND (%(players)s::text[] IS NULL OR has_players(other.game, other.app, %(players)s::text[]))
  AND %(identifying)s <= (
      SELECT count(*) FROM events, regexp_matches(body, '"card":"[^?"][^{}]*"type":"drawn"', 'g')
      WHERE events.game = %(game)s::uuid
  )
ORDER BY other.created LIMIT 10;

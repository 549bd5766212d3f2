-- name: last_position
SELECT coalesce(max(position), 0) FROM events;

-- name: waiting
-- The games in play whose last event is between these positions, and in which a bot is to act or may have a vote.
-- An event that 0.1.0 stored has no `to_act`.
SELECT s.game::text
FROM summaries s,
LATERAL (SELECT position, to_act, body FROM events WHERE game = s.game ORDER BY version DESC LIMIT 1) last
WHERE s.simulated AND s.status IN ('playing', 'paused') AND last.position > %(after)s AND last.position <= %(until)s
  AND (last.to_act IS NULL OR last.body ~ '"type":"(proposed|voted)"' OR EXISTS (
      SELECT FROM events first, unnest(last.to_act) seat
      WHERE first.game = s.game AND first.version = 1
        AND substring(first.body FROM '"bots":(\[[^]]*\])')::json ->> seat::integer IS NOT NULL
  ))
ORDER BY last.position DESC;

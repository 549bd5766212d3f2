-- Summaries that cannot be right, and whose unique positions could be in the way of right ones.
DELETE FROM summaries s
WHERE s.created IS DISTINCT FROM (SELECT position FROM events WHERE game = s.game AND version = 1)
   OR NOT EXISTS (
       SELECT FROM events
       WHERE game = s.game AND version = s.version AND s.changed BETWEEN position AND (SELECT last_value FROM positions)
   )

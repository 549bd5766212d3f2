-- name: first_refusals
-- By seat, the version of its first refused move. Only its last 100 are kept, so with that many it may be any.
SELECT seat, CASE WHEN count(*) < 100 THEN min(version) ELSE 0 END FROM refusals
WHERE game = %(game)s::uuid AND seat IS NOT NULL GROUP BY seat;

-- name: dare_stakes
SELECT game, seat, coalesce((data -> 'points')::INTEGER, 0) AS points FROM facts WHERE type IN ('gained', 'busted');

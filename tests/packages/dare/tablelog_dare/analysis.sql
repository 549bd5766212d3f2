-- name: stakes
SELECT game, seat, points, 1 AS stakes FROM dare_stakes;

-- Partners are not each other's opponents. In a cooperative game each seat is a side, so every two are paired.
WITH placed AS (SELECT game, seat, side, player, win, final_place AS place FROM seats WHERE player IS NOT NULL)
SELECT game, own.seat, own.player, other.player AS opponent, 1 AS one,
       (own.place < other.place)::INTEGER AS ahead, (own.place = other.place)::INTEGER AS level,
       (own.place > other.place)::INTEGER AS behind, ahead + level / 2 AS points,
       own.win AS wins, other.win AS opponent_wins
FROM placed own JOIN placed other USING (game)
WHERE own.player <> other.player AND own.side <> other.side
  AND (getvariable('opponent') IS NULL OR list_contains(getvariable('opponent'), other.player))

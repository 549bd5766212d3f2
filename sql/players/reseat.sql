-- Run under the append lock. Gives the seats that were entered for this player's family to whom they now count for.
-- As in `put_game`, nobody gets two seats of one game.
-- Each summary takes a new position, so that the lake reads the game again.
WITH family AS MATERIALIZED (
    SELECT player_family(%(player)s::uuid) AS ids, surviving_player(%(player)s::uuid) AS survivor,
           player_family(surviving_player(%(player)s::uuid)) AS survivors_ids
), moved AS (
    UPDATE seats SET player = survivor, entered_as = nullif(coalesce(entered_as, player), survivor)
    FROM family
    WHERE (entered_as = ANY (ids) OR player = ANY (ids)) AND player <> survivor
      AND NOT EXISTS (
          SELECT FROM seats other
          WHERE other.game = seats.game AND other.seat <> seats.seat
            AND coalesce(other.entered_as, other.player) = ANY (survivors_ids)
      )
    RETURNING game
)
UPDATE summaries SET changed = nextval('positions') WHERE game IN (SELECT game FROM moved)

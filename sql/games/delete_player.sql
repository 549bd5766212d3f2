-- Run under the append lock, so that no new game can seat the player in between. Those merged into them go too.
DELETE FROM players WHERE id = %(player)s::uuid
  AND NOT EXISTS (SELECT FROM seats WHERE player = ANY (player_family(%(player)s::uuid)))

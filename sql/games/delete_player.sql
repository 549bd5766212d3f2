-- Run under the append lock, so that no new game can seat the player in between.
DELETE FROM players WHERE id = %(player)s::uuid AND NOT EXISTS (SELECT FROM seats WHERE player = %(player)s::uuid)

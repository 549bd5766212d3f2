-- `into` is null to take a merge back. Follow it with reseat.sql.
UPDATE players SET merged_into = %(into)s::uuid WHERE id = %(player)s::uuid

-- Run under the append lock. A summary that is already right keeps its position, so no lake reads its game again.
-- So does one that play has written since the game was read.
INSERT INTO summaries (
    game, created, changed, version, app, kind, dealing, simulated, status, scores, round_scores, winners, created_at,
    ended, voided
)
SELECT new.game, made.number, nextval('positions'), new.version, g.app, new.kind, new.dealing, new.simulated,
       new.status, new.scores, new.round_scores, new.winners, new.created_at, new.ended, new.voided
FROM jsonb_to_recordset(%(made)s::jsonb) made (game uuid, number bigint, read_to integer, summary jsonb)
CROSS JOIN jsonb_populate_record(NULL::summaries, made.summary || jsonb_build_object('game', made.game)) new
JOIN games g ON g.id = made.game
LEFT JOIN summaries old ON old.game = made.game
WHERE old.game IS NULL OR (
    old.version <= made.read_to AND (
        old.version < new.version  -- a batch of moves writes its summary at its last version, which can be later
        OR (old.app, old.kind, old.dealing, old.simulated, old.status, old.scores, old.round_scores, old.winners, old.created_at)
           <> (g.app, new.kind, new.dealing, new.simulated, new.status, new.scores, new.round_scores, new.winners, new.created_at)
        OR (old.ended, old.voided) IS DISTINCT FROM (new.ended, new.voided)
    )
)
ON CONFLICT (game) DO UPDATE SET
    (changed, version, app, kind, dealing, simulated, status, scores, round_scores, winners, created_at, ended, voided) =
    (excluded.changed, excluded.version, excluded.app, excluded.kind, excluded.dealing, excluded.simulated,
     excluded.status, excluded.scores, excluded.round_scores, excluded.winners, excluded.created_at,
     excluded.ended, excluded.voided)

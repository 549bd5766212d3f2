-- name: profile
-- All that is held on one person outside their games.
SELECT json_build_object(
    'exported_at', now(), 'id', p.external_id, 'name', p.name, 'former_names', p.former_names, 'player_key', p.id,
    'merged', ARRAY(
        SELECT json_build_object('id', external_id, 'name', name, 'former_names', former_names)
        FROM players WHERE id = ANY (family) AND id <> p.id ORDER BY external_id
    ),
    'tokens', ARRAY(
        SELECT json_build_object('token_id', id, 'name', name, 'created_at', created_at)
        FROM player_tokens WHERE player = ANY (family) ORDER BY created_at
    ),
    'invitations', ARRAY(
        SELECT json_build_object('id', i.id, 'game', i.terms::json -> 'game', 'seat', s.seat, 'game_id', i.game)
        FROM invited_seats s JOIN invitations i ON i.id = s.invitation WHERE s.player = ANY (family) ORDER BY i.number
    ),
    'changes', ARRAY(
        SELECT json_build_object('type', type, 'at', changed_at)
        FROM changes WHERE app = p.app AND player = ANY (family) ORDER BY position
    )
)::text
FROM players p, player_family(p.id) family WHERE p.id = %(player)s::uuid;

-- name: seat
-- What is held on one seat beside the log. A refusal that another hand caused may tell a secret until the game is over.
SELECT g.metadata,
       ARRAY(SELECT text FROM texts WHERE game = g.id AND version = 1 AND seat <> own.seat),
       json_build_object(
           'id', g.id, 'game', s.kind, 'seat', own.seat, 'status', s.status, 'created_at', s.created_at,
           'dated_at', s.dated_at, 'scores', s.scores, 'winners', s.winners, 'result', s.result, 'tags', g.tags,
           'texts', ARRAY(
               SELECT json_build_object('version', version, 'field', field, 'text', text)
               FROM texts WHERE game = g.id AND seat = own.seat ORDER BY version, field
           ),
           'looks', ARRAY(
               SELECT json_build_object('version', version, 'actor', actor, 'looked_at', looked_at)
               FROM looks WHERE game = g.id AND seat = own.seat ORDER BY looked_at
           ),
           'shares', ARRAY(
               SELECT json_build_object('id', id, 'created_at', created_at, 'revoked_at', revoked_at)
               FROM shares WHERE app = g.app AND subject = g.id::text AND maker = 'seat:' || own.seat ORDER BY created_at
           )
       ),
       to_json(ARRAY(
           SELECT json_build_object('version', version, 'refused_at', refused_at, 'move', move::json, 'code', code, 'detail', detail)
           FROM refusals WHERE game = g.id AND seat = own.seat
             AND (actor = 'seat:' || own.seat OR s.status IN ('finished', 'abandoned'))
           ORDER BY id
       ))
FROM games g JOIN summaries s ON s.game = g.id, (SELECT %(seat)s::integer AS seat) own
WHERE g.id = %(game)s::uuid;

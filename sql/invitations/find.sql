-- Once the game has started, the names are its own, so that an erasure reaches them.
SELECT i.id::text, i.app::text, i.actor, i.terms, i.tokens, i.expires_at, i.game::text,
       CASE WHEN i.game IS NOT NULL THEN 'started' WHEN i.cancelled THEN 'cancelled'
            WHEN i.expires_at <= clock_timestamp() THEN 'expired' ELSE 'open' END,
       (SELECT json_object_agg(field, text) FROM texts WHERE game = i.game AND version = 1),
       (SELECT coalesce(json_agg(json_build_object(
                   'seat', s.seat, 'player_id', p.external_id, 'name', coalesce(p.name, s.guest), 'bot', s.bot,
                   'digest', encode(s.digest, 'base64')
               ) ORDER BY s.seat), '[]')::text
        FROM invited_seats s LEFT JOIN players p ON p.id = s.player WHERE s.invitation = i.id)
FROM invitations i WHERE i.digest = %(digest)s AND i.expires_at > now() - interval '7 days'

SELECT t.text, e.body FROM texts t JOIN events e USING (game, version)
WHERE t.game = %(game)s::uuid AND t.version <= %(to)s AND t.field = 'client_id' AND t.text = ANY (%(ids)s::text[])
ORDER BY t.version

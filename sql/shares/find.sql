SELECT id::text, app::text, subject, query FROM live_shares WHERE digest = %(digest)s

SELECT game::text, holder FROM tokens WHERE digest = %(digest)s

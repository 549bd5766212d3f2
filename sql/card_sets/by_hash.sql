SELECT hash FROM visible_card_sets(%(app)s::uuid, %(every_app)s) WHERE hash = %(hash)s

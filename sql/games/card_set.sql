SELECT game, document FROM card_sets WHERE hash = %(hash)s

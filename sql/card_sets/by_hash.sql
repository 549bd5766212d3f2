SELECT hash FROM card_sets WHERE hash = %(hash)s

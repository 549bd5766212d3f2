UPDATE card_sets SET private = %(private)s WHERE hash = %(hash)s

UPDATE requests SET reply = %(reply)s WHERE request = %(request)s

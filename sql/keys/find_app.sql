SELECT 1 FROM keys WHERE app = %(app)s::uuid LIMIT 1

-- Two versions of one set are checked against each other, so they are published one after the other.
SELECT pg_advisory_xact_lock(hashtext('tablelog card set'), hashtext(%(name)s))

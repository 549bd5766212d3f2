SELECT FROM invitations WHERE digest = %(digest)s FOR UPDATE

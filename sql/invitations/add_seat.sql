INSERT INTO invited_seats (invitation, seat, player, bot, guest, digest)
VALUES (%(invitation)s::uuid, %(seat)s, %(player)s::uuid, %(bot)s, %(guest)s, %(digest)s)

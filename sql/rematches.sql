-- name: replaced_seats
SELECT substr(holder, 6)::int FROM tokens WHERE game = %(game)s::uuid AND replaced AND starts_with(holder, 'seat:');

-- name: holds_seat
SELECT holder FROM tokens WHERE game = %(game)s::uuid AND digest = %(digest)s;

SELECT game, seat, round, seat_turns, immune_seat_turns, 1 AS seat_rounds, ever_immune::INTEGER AS immune_seat_rounds
FROM immunity_rounds

SELECT game, player_count, rounds, 1 AS one, turns, moves,
       (NOT simulated AND NOT imported AND finished_at >= started_at)::INTEGER AS timed,
       timed * (epoch(finished_at) - epoch(started_at)) / 60 AS minutes
FROM games

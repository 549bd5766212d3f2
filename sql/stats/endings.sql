-- Each game is set against every ending, so that all endings have the same denominator.
SELECT game, ending AS ended, 1 AS one, (games.ended = ending)::INTEGER AS games_ended_so
FROM games, unnest(['played_out', 'resignation', 'forfeit', 'time', 'result_only', 'turn_cap', 'abandoned']) ways (ending)

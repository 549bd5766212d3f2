"""Queries to start from, for the console's SQL page."""

EXAMPLES = {
    "How long do games last?": """\
SELECT kind, ruleset, simulated, count(*) AS games, median(turns) AS median_turns, max(turns) AS longest
FROM games
GROUP BY ALL
ORDER BY ALL""",
    "Does the first mover win more?": """\
SELECT kind, ruleset, simulated, player_count, turn_order, count(*) AS games, round(avg(win), 3) AS win_rate
FROM all_games JOIN all_seats USING (game)
WHERE counted AND NOT no_move AND turn_order IS NOT NULL AND ended <> 'result_only' AND NOT cooperative
GROUP BY ALL
ORDER BY ALL""",
    "Which cards are played most in ImmunoWars?": """\
SELECT cards.name, cards.type, count(*) AS plays
FROM games JOIN facts USING (game) JOIN cards USING (kind, ruleset, card)
WHERE kind = 'immunowars' AND facts.type = 'played'
GROUP BY ALL
ORDER BY plays DESC, name
LIMIT 20""",
    "What takes the most HP in ImmunoWars?": """\
SELECT card, sum((data ->> 'amount')::INTEGER) AS hp_taken, count(DISTINCT game) AS games
FROM games JOIN facts USING (game)
WHERE kind = 'immunowars' AND type = 'damaged'
GROUP BY card
ORDER BY hp_taken DESC, card
LIMIT 20""",
    "Which games had the most undone moves?": """\
SELECT id, kind, finished_at, moves, undone_moves
FROM games
ORDER BY undone_moves DESC, finished_at DESC
LIMIT 10""",
}

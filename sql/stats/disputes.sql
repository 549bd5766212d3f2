SELECT game, 1 AS one, undos, corrections, proposals, rulings, adjustments, undone_moves,
       moves + undone_moves AS entered_moves,
       (undos + corrections > 0)::INTEGER AS games_with_undo,
       (undos + corrections + proposals + rulings + adjustments > 0)::INTEGER AS games_with_dispute
FROM games

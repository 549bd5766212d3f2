-- So that a score sheet learns at once that no result of its day could be the same game.
CREATE INDEX results_by_date ON summaries (app, dated_at) WHERE ended = 'result_only';

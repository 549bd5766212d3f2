SELECT game::text, created, version FROM summaries WHERE status = 'finished' ORDER BY created

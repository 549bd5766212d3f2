SELECT game::text, created, version FROM summaries WHERE status IN ('finished', 'abandoned') ORDER BY created

-- A refusal's template and values, as JSON, so that the console can word it with names. Older rows have only `detail`.
ALTER TABLE refusals ADD COLUMN message text;

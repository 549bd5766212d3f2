-- By seat: the sum of its moves' skill, and how many moves that is. Reviews made before this are of an earlier model,
-- so they are made again.
ALTER TABLE reviews ADD COLUMN skill float8[], ADD COLUMN skill_decisions integer[];

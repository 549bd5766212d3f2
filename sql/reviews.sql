-- name: claim
-- No row comes back if another server was first.
UPDATE reviews SET attempts = attempts + 1, retry_at = now() + make_interval(secs => %(lease_s)s)
WHERE game = %(game)s::uuid AND version = %(version)s AND model <> %(model)s AND retry_at <= now()
RETURNING attempts;

-- name: find
SELECT r.body
FROM reviews r JOIN events e USING (game, version, hash)
WHERE game = %(game)s::uuid AND version = %(version)s AND r.model = %(model)s AND r.body IS NOT NULL;

-- name: give_up
-- The game leaves the queue until there is another model, or a rebuild.
UPDATE reviews SET (model, hash, body, luck, loss, decisions, mistakes, skill, skill_decisions, attempts, retry_at) =
    (%(model)s, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, DEFAULT, DEFAULT)
WHERE game = %(game)s::uuid AND version = %(version)s AND model <> %(model)s;

-- name: next
-- The game to review next: the first in the queue that has no review, or else one whose review is another model's.
-- `<` and `>` stand for `<>`, which the index could not answer.
SELECT due.game::text, due.version, current.model
FROM unnest(%(kinds)s::text[], %(models)s::text[]) current (kind, model), LATERAL (
    (SELECT game, version, model, queued FROM reviews
     WHERE queued IS NOT NULL AND kind = current.kind AND model < current.model AND retry_at <= now()
     ORDER BY model, queued DESC LIMIT 1)
    UNION ALL
    (SELECT game, version, model, queued FROM reviews
     WHERE queued IS NOT NULL AND kind = current.kind AND model > current.model AND retry_at <= now()
     ORDER BY model, queued DESC LIMIT 1)
) due
ORDER BY due.model <> '', due.queued DESC
LIMIT 1;

-- name: of_people
-- For the statistics, as one JSON text: the games between people that this model has dealt with.
SELECT coalesce(json_agg(reviewed ORDER BY id), '[]')::text
FROM (
    SELECT r.game AS id, r.version, r.luck, r.loss, r.decisions, r.mistakes, r.skill, r.skill_decisions
    FROM reviews r JOIN summaries s USING (game, version)
    WHERE r.queued IS NOT NULL AND r.kind = %(kind)s AND r.model = %(model)s AND NOT s.simulated
      AND (%(app)s::uuid IS NULL OR s.app = %(app)s::uuid)
) reviewed;

-- name: rebuild
-- Run under the append lock. Empties the reviews of the next games, queues those that are reviewed ahead of time,
-- and gives the last game's place.
WITH page AS MATERIALIZED (
    SELECT game, kind, version, created, review_place(s) AS place
    FROM summaries s WHERE created > %(after)s ORDER BY created LIMIT %(limit)s
), dropped AS (
    DELETE FROM reviews WHERE game = ANY(ARRAY(SELECT game FROM page WHERE place IS NULL))
), queued AS (
    INSERT INTO reviews (game, kind, version, queued) SELECT game, kind, version, place FROM page WHERE place IS NOT NULL
    ON CONFLICT (game) DO UPDATE SET
        (kind, version, queued, model, attempts, retry_at, hash, body, luck, loss, decisions, mistakes, skill, skill_decisions) =
        (excluded.kind, excluded.version, excluded.queued, DEFAULT, DEFAULT, DEFAULT,
         NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
)
SELECT max(created), count(place) FROM page;

-- name: source
-- What a review is made from: a game's events up to a version, a line each, its card set, and the last one's hash.
SELECT (SELECT convert_to(string_agg(body, E'\n' ORDER BY version), 'UTF8') FROM events WHERE game = g.id AND version <= last.version),
       (SELECT document FROM card_sets WHERE hash = g.card_set),
       last.version, last.hash
FROM games g JOIN events last ON last.game = g.id
WHERE g.id = %(game)s::uuid AND last.version = %(version)s;

-- name: store
-- It is kept only if the game is over, and has had no further event meanwhile.
INSERT INTO reviews AS old (game, kind, version, queued, model, hash, body, luck, loss, decisions, mistakes, skill, skill_decisions)
SELECT game, kind, version, review_place(s), %(model)s, %(hash)s, %(body)s,
       %(luck)s::float8[], %(loss)s::float8[], %(decisions)s::integer[], %(mistakes)s::integer[],
       %(skill)s::float8[], %(skill_decisions)s::integer[]
FROM summaries s
WHERE game = %(game)s::uuid AND version = %(version)s AND status IN ('finished', 'abandoned')
ON CONFLICT (game) DO UPDATE SET
    (version, model, hash, body, luck, loss, decisions, mistakes, skill, skill_decisions, attempts, retry_at) =
    (excluded.version, excluded.model, excluded.hash, excluded.body, excluded.luck, excluded.loss, excluded.decisions,
     excluded.mistakes, excluded.skill, excluded.skill_decisions, DEFAULT, DEFAULT)
WHERE old.version <= excluded.version
RETURNING true;

-- name: queued
SELECT game::text, version FROM reviews WHERE model = '' ORDER BY queued;

-- A private set, and the games played with it, are hidden from other apps and from analysts.
ALTER TABLE card_sets ADD COLUMN private boolean NOT NULL DEFAULT false;

CREATE INDEX games_by_card_set ON games (card_set) WHERE card_set IS NOT NULL;

-- Whatever looks a set up for a caller reads this, and not the table.
CREATE FUNCTION visible_card_sets(own_app uuid, every_app boolean) RETURNS SETOF card_sets
LANGUAGE sql STABLE
AS $$
    SELECT * FROM card_sets WHERE NOT private OR every_app OR app = own_app;
$$;

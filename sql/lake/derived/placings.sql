-- Where each seat finished, from 1; equal seats share a place. Winners come first, then the others who lasted, by
-- their standing, then those who were put out or left, the latest first. A cooperative game has no places.
WITH first_exits AS (SELECT game, seat, min([version, step]) AS went_out FROM exits GROUP BY ALL)
SELECT game, seat,
       CASE WHEN NOT cooperative
            THEN rank() OVER (PARTITION BY game ORDER BY win DESC, went_out DESC NULLS FIRST, standing DESC)::INTEGER
       END AS place
FROM games JOIN seats USING (game) LEFT JOIN first_exits USING (game, seat)

-- As `placings`, for games known only by their result.
SELECT game, seat,
       CASE WHEN NOT cooperative THEN rank() OVER (PARTITION BY game ORDER BY win DESC, standing DESC)::INTEGER END AS place
FROM results JOIN result_seats USING (game)

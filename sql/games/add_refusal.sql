WITH pushed_out AS (
    DELETE FROM refusals WHERE game = %(game)s::uuid AND id IN (
        SELECT id FROM refusals WHERE game = %(game)s::uuid AND seat IS NOT DISTINCT FROM %(seat)s::smallint
        ORDER BY id DESC OFFSET %(kept)s - 1
    )
)
INSERT INTO refusals (game, version, seat, actor, move, code, detail)
VALUES (%(game)s::uuid, %(version)s, %(seat)s::smallint, %(actor)s, %(move)s, %(code)s, %(detail)s)

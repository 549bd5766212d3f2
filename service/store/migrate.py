import psycopg

import sql


class WrongDatabase(Exception):
    pass


def migrate(database_url: str) -> None:
    """Bring the schema up to date in one transaction. Servers that start together take turns."""
    known = sql.migrations()
    with psycopg.connect(database_url, prepare_threshold=None, connect_timeout=10) as connection:
        if connection.info.parameter_status("server_encoding") not in ("UTF8", None):
            raise WrongDatabase("The database must use the UTF8 encoding.")
        connection.execute("SELECT pg_advisory_xact_lock(7461626, 0)")
        connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations"
            " (number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
        )
        applied = {number for (number,) in connection.execute("SELECT number FROM migrations")}
        if unknown := applied - known.keys():
            raise WrongDatabase(
                f"The database is at migration {max(unknown)}, and this tablelog knows only up to {max(known)}. "
                "Upgrade tablelog."
            )
        for number in sorted(known.keys() - applied):
            connection.execute(sql.read(known[number]))
            connection.execute("INSERT INTO migrations (number) VALUES (%s)", (number,))

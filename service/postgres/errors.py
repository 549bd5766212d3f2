class PostgresUnavailable(Exception):
    """Postgres could not be found, installed or started. The message is meant for the operator."""


def last_lines(output: bytes, count: int = 12) -> str:
    return "\n".join(f"  {line}" for line in output.decode(errors="replace").strip().splitlines()[-count:])

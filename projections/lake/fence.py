"""What keeps a caller's own SQL to reading the lake's tables.

There are two fences. The query's syntax tree may name only what is known to be harmless. Behind that, DuckDB's own
settings deny every file but the lake's, the network and extensions, and are locked. The settings alone would not do:
they let a query read whole lake files, with games that its caller may not see, and write to those files.
"""

import glob
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from projections.lake.caps import BadSql
from projections.lake.duck import Duck

_ONE_QUERY = "It must be one SELECT. A PIVOT needs its values listed, as in `ON kind IN ('immunity', 'domination')`."
_READING_NODES = frozenset({"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"})
_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")
# These read settings or the catalogue, bind SQL of their own, wait, log, or tell of rows that a view hides.
DENIED_FUNCTIONS = frozenset(
    {"current_setting", "getvariable", "getenv", "json_serialize_plan", "sleep_ms", "pg_sleep", "stats", "write_log"}
    | {"format_type", "get_block_size", "pg_get_constraintdef", "pg_get_viewdef"}
)


def lock(duck: Duck, files: Collection[str]) -> None:
    """From here on the connection can open these files and its own spill, and nothing else."""
    # It checks a path both as a pattern and as the file that the pattern finds.
    duck.execute("SET allowed_paths = ?::VARCHAR[]", [list({*files, *map(glob.escape, files)})])
    for setting in (
        "allow_community_extensions",
        "allow_persistent_secrets",
        "python_enable_replacements",
        "enable_external_access",
    ):
        duck.execute(f"SET {setting} = false")
    duck.execute("SET lock_configuration = true")


def tables_read(duck: Duck, query: str, known: Collection[str]) -> set[str]:
    """Those of `known` that the query names. Raises BadSql if it does anything but read them."""
    nodes = list(_nodes(_parsed(duck, query)))
    built_in = {name.lower() for (name,) in duck.execute("SELECT view_name FROM duckdb_views()").fetchall()}
    own = {entry["key"].lower() for node in nodes for entry in node.get("cte_map", {}).get("map", ())}
    for name in own:
        # Outside its WITH, such a name would stand for a file or a part of the catalogue.
        if name in built_in or not re.fullmatch(r"[\w ]+", name):
            raise BadSql(f"A WITH cannot be named {name[:40]!r}. Choose another name, of letters, digits and _.")
    named = {name for node in nodes if (name := _check(node))}
    if unknown := named - own - set(known):
        raise BadSql(f"There is no table {min(unknown)[:40]!r}. The tables are: {', '.join(known)}.")
    return named & set(known)


def _parsed(duck: Duck, query: str) -> Any:
    [(text,)] = duck.execute("SELECT json_serialize_sql(?, skip_null := true, skip_empty := true)", [query]).fetchall()
    try:
        tree = json.loads(text)
    except RecursionError:
        raise BadSql("It is nested too deeply.") from None
    if tree["error"] and tree["error_type"] == "parser":
        duck.extract_statements(query)  # raises the same error, with the line and a pointer
    if tree["error"] or len(tree.get("statements", ())) != 1:
        raise BadSql(_ONE_QUERY)
    return tree["statements"]


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            yield node
            waiting.extend(node.values())
        elif isinstance(node, list):
            waiting.extend(node)


def _check(node: dict[str, Any]) -> str | None:
    """Returns the table that the node names, if it names one."""
    kind, function = node.get("type"), node.get("function_name", "").lower()
    if function in DENIED_FUNCTIONS:
        raise BadSql(f"The function {function} is not offered here.")
    if not isinstance(kind, str):
        return None
    if kind.endswith("_NODE") and kind not in _READING_NODES:
        raise BadSql("It may only read.")
    if kind == "SHOW_REF" and "query" not in node:
        raise BadSql("SHOW is not offered here. `GET /v1/lake` lists the tables, and DESCRIBE one's columns.")
    if kind == "TABLE_FUNCTION" and (name := node["function"].get("function_name", "")).lower() not in _TABLE_FUNCTIONS:
        raise BadSql(f"FROM takes the lake's tables and {', '.join(_TABLE_FUNCTIONS)}, but not {name[:40]}.")
    return ".".join(node["qualified_name"]["path"]).lower() if kind == "BASE_TABLE" else None

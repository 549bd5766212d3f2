"""Ships sql/ as `projections._sql`, and points the wheel's imports at it.

JupySQL, which analysts install beside DuckDB, has a top-level `sql` too, and whichever came second would overwrite
the other. The imports are rewritten as the wheel is built, so nothing is aliased at run time: child processes need no
set-up, and both packages work in one process. An editable install uses the checkout as it is.
"""

import ast
import re
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MoveSqlPackage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root, files = Path(self.root), build_data["force_include"]
        self._scratch = tempfile.TemporaryDirectory()
        for path in (root / "sql").rglob("*"):
            if path.suffix in (".py", ".sql"):
                files[str(path)] = f"projections/_sql/{path.relative_to(root / 'sql').as_posix()}"
        for path in (path for package in self.build_config.packages for path in (root / package).rglob("*.py")):
            source, name = path.read_text(encoding="utf-8"), path.relative_to(root).as_posix()
            moved = re.sub(r"(?m)^( *)import sql$", r"\1from projections import _sql as sql", source)
            moved = re.sub(r"(?m)^( *)from sql import ", r"\1from projections._sql import ", moved)
            if _imports_sql(moved):
                raise ValueError(f"{name}: write `import sql` or `from sql import …`, on a line of its own.")
            if moved != source:
                copy = Path(self._scratch.name, name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(moved, encoding="utf-8")
                files[str(copy)] = name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self._scratch.cleanup()


def _imports_sql(source: str) -> bool:
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.append(node.module or "")
    return any(module.partition(".")[0] == "sql" for module in modules)

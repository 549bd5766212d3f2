"""`./run pins`: write the version of every indirect dependency into pyproject.toml.

A pin that is there stays. To move one, edit its version, or delete its line and uv.lock.
"""

import re
import subprocess
import tomllib
from collections import Counter
from pathlib import Path

PYPROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"


def name_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def main() -> None:
    export = ["uv", "export", "--quiet", "--all-groups", "--all-extras", "--no-emit-project"]
    export += ["--no-hashes", "--no-header", "--no-annotate"]
    output = subprocess.check_output(export, cwd=PYPROJECT.parent, text=True)
    resolved = [line for line in output.splitlines() if "==" in line]
    text = PYPROJECT.read_text()
    project = tomllib.loads(text)
    groups = [project["project"]["dependencies"], *project["dependency-groups"].values()]
    groups += project["project"]["optional-dependencies"].values()
    direct = {name_of(line) for group in groups for line in group if isinstance(line, str)}
    versions = Counter(name_of(line) for line in resolved)
    # A marker matters only where the version depends on the Python or the platform.
    pins = [
        line if versions[name_of(line)] > 1 else line.split(" ;")[0] for line in resolved if name_of(line) not in direct
    ]
    block = "constraint-dependencies = [\n" + "".join(f'    "{pin}",\n' for pin in pins) + "]"
    PYPROJECT.write_text(re.sub(r"(?ms)^constraint-dependencies = \[(\]|.*?^\])", block, text, count=1))
    print(f"Pinned {len(pins)} indirect dependencies in {PYPROJECT.name}.")


if __name__ == "__main__":
    main()

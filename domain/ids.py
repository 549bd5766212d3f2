"""The form of a game's or a lake's id."""

import re

# Lower case with hyphens, as Postgres writes one. It has no capturing group, so `UUID.pattern` fits inside another.
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

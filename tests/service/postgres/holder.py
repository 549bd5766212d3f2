"""Another tablelog process: holder.py DATA_DIR [UID] prints the URL and holds Postgres until stdin closes."""

import encodings.utf_8_sig  # noqa: F401 (another user may be unable to read this Python's files)
import os
import signal
import sys
from pathlib import Path

from service.postgres.embedded import own_postgres

if __name__ == "__main__":
    if uid := sys.argv[2:]:
        os.setgroups([])
        os.setgid(int(uid[0]))
        os.setuid(int(uid[0]))
    signal.signal(signal.SIGINT, lambda *_: print("draining", flush=True))
    with own_postgres(Path(sys.argv[1])) as url:
        print(url, flush=True)
        sys.stdin.read()
